package nvrtc

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
)

// Images is CompileAll through the cache on disk, for the parts that a whole source has been dealt out
// to. A cached entry may have another number of parts. A damaged one is compiled anew, and a cache that
// cannot be written only costs time.
func (c *Compiler) Images(whole string, parts []string, target string) (images [][]byte, err error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %v %q\n%s", c.Path, c.Version, c.options(target), whole))
	// The checksum covers the key, so that one entry's content under another's name is damage too.
	checksum := func(content []byte) []byte {
		sum := sha256.Sum256(slices.Concat(key[:], content))
		return sum[:]
	}
	folder := CacheFolder()
	if folder == "" {
		return c.CompileAll(parts, target)
	}
	path := filepath.Join(folder, fmt.Sprintf("%x", key))
	if entry, _ := os.ReadFile(path); len(entry) > sha256.Size {
		sum, content := entry[:sha256.Size], entry[sha256.Size:]
		if bytes.Equal(sum, checksum(content)) && gob.NewDecoder(bytes.NewReader(content)).Decode(&images) == nil {
			return images, nil
		}
	}
	if images, err = c.CompileAll(parts, target); err != nil {
		return nil, err
	}
	var content bytes.Buffer
	if gob.NewEncoder(&content).Encode(images) == nil && os.MkdirAll(folder, 0o700) == nil {
		_ = atomic.WriteFile(path, bytes.NewReader(slices.Concat(checksum(content.Bytes()), content.Bytes())))
	}
	return images, nil
}

// CacheFolder is where compiled kernels are kept, or empty if there is no such place.
func CacheFolder() string {
	if folder := os.Getenv("LVQGPU_KERNEL_CACHE"); folder != "" {
		return folder
	}
	if folder, err := os.UserCacheDir(); err == nil {
		return filepath.Join(folder, "lvqgpu", "kernels")
	}
	return ""
}
