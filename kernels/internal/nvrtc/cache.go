package nvrtc

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
)

// Image is Compile through the cache on disk. A damaged entry is compiled anew, and a cache that
// cannot be written only costs time.
func (c *Compiler) Image(source, target string) ([]byte, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %v %q\n%s", c.Path, c.Version, options(target), source))
	// The checksum covers the key, so that one entry's content under another's name is damage too.
	checksum := func(image []byte) []byte {
		sum := sha256.Sum256(slices.Concat(key[:], image))
		return sum[:]
	}
	folder := cacheFolder()
	if folder == "" {
		image, _, err := c.Compile(source, target)
		return image, err
	}
	path := filepath.Join(folder, fmt.Sprintf("%x", key))
	if entry, _ := os.ReadFile(path); len(entry) > sha256.Size {
		if sum, image := entry[:sha256.Size], entry[sha256.Size:]; bytes.Equal(sum, checksum(image)) {
			return image, nil
		}
	}
	image, _, err := c.Compile(source, target)
	if err == nil && os.MkdirAll(folder, 0o700) == nil {
		_ = atomic.WriteFile(path, bytes.NewReader(slices.Concat(checksum(image), image)))
	}
	return image, err
}

func cacheFolder() string {
	if folder := os.Getenv("LVQGPU_KERNEL_CACHE"); folder != "" {
		return folder
	}
	if folder, err := os.UserCacheDir(); err == nil {
		return filepath.Join(folder, "lvqgpu", "kernels")
	}
	return ""
}
