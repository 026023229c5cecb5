//go:build !cu

package driver

import (
	"debug/elf"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func header(t *testing.T) string {
	paths, _ := filepath.Glob(filepath.Join(testenv.CUDAHome(t), "targets", "*", "include", "cuda.h"))
	if len(paths) == 0 {
		t.Fatal("LVQGPU_CUDA_HOME has no targets/*/include/cuda.h")
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// No compiler sees the calls of the default binding, so this test reads them from its source.
func TestCallsHaveTheHeadersNamesAndArgumentCounts(t *testing.T) {
	text := header(t)
	file, err := parser.ParseFile(token.NewFileSet(), "purego.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	calls := 0
	ast.Inspect(file, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		for i := 0; ok && i < len(call.Args); i++ {
			literal, isLiteral := call.Args[i].(*ast.BasicLit)
			if !isLiteral || !strings.HasPrefix(literal.Value, `"cu`) {
				continue
			}
			calls++
			symbol, _ := strconv.Unquote(literal.Value)
			name, _, _ := strings.Cut(strings.TrimSuffix(symbol, "WithFlags"), "_")
			versioned := name
			macro := regexp.MustCompile(`#define ` + name + ` +(?:__CUDA_API_\w+\()?(\w+)`).FindStringSubmatch(text)
			if macro != nil && name != "cuGraphAddKernelNode" {
				versioned = macro[1]
			}
			// Where the name comes second, get has the receiver before it and adds the answer.
			count := len(call.Args) - 1
			parameters := regexp.MustCompile(`CUDAAPI ` + name + `\(([^)]*)\)`).FindStringSubmatch(text)[1]
			if symbol != versioned || count != strings.Count(parameters, ",")+1 {
				t.Errorf("%s is called with %d arguments; the header has %s(%s)", symbol, count, versioned, parameters)
			}
		}
		return true
	})
	if calls < 30 {
		t.Errorf("found only %d calls", calls)
	}
}

func TestTheRealDriverHasEveryFunction(t *testing.T) {
	library, err := elf.Open(filepath.Join(testenv.CUDAHome(t), "cuda-compat", "libcuda.so.1"))
	if err != nil {
		testenv.Missing(t, "the toolkit lacks cuda-compat-impl: "+err.Error())
	}
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	source, unread := os.ReadFile("purego.go")
	calls := regexp.MustCompile(`"(cu[A-Z]\w+)"`).FindAllSubmatch(source, -1)
	if err != nil || unread != nil || len(calls) < 30 {
		t.Fatalf("found %d calls: %v, %v", len(calls), err, unread)
	}
	for _, call := range calls {
		defines := func(s elf.Symbol) bool { return s.Name == string(call[1]) && s.Section != elf.SHN_UNDEF }
		if !slices.ContainsFunc(symbols, defines) {
			t.Errorf("libcuda has no %s", call[1])
		}
	}
}

func TestConstantsAreTheHeaders(t *testing.T) {
	text := header(t)
	for name, value := range map[string]any{
		"CU_DEVICE_ATTRIBUTE_COMPUTE_MODE":                      ComputeMode,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR":          CapabilityMajor,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR":          CapabilityMinor,
		"CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": SharedMemory,
		"CU_COMPUTEMODE_PROHIBITED":                             ComputeProhibited,
		"CU_STREAM_NON_BLOCKING":                                streamNonBlocking,
		"CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES":       maxDynamicSharedBytes,
		"CUDA_ERROR_INVALID_VALUE":                              ErrInvalidValue,
		"CUDA_ERROR_OUT_OF_MEMORY":                              ErrOutOfMemory,
		"CUDA_ERROR_STUB_LIBRARY":                               ErrStubLibrary,
		"CUDA_ERROR_DEVICE_UNAVAILABLE":                         ErrDeviceUnavailable,
		"CUDA_ERROR_NO_DEVICE":                                  ErrNoDevice,
		"CUDA_ERROR_INVALID_IMAGE":                              ErrInvalidImage,
		"CUDA_ERROR_NO_BINARY_FOR_GPU":                          ErrNoBinaryForGPU,
		"CUDA_ERROR_ECC_UNCORRECTABLE":                          ErrECC,
		"CUDA_ERROR_UNSUPPORTED_PTX_VERSION":                    ErrPTXVersion,
		"CUDA_ERROR_ILLEGAL_ADDRESS":                            ErrIllegalAddress,
		"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES":                    ErrLaunchResources,
		"CUDA_ERROR_LAUNCH_TIMEOUT":                             ErrLaunchTimeout,
		"CUDA_ERROR_LAUNCH_FAILED":                              ErrLaunchFailed,
		"CUDA_ERROR_SYSTEM_DRIVER_MISMATCH":                     ErrDriverMismatch,
	} {
		if !regexp.MustCompile(fmt.Sprintf(`\b%s += (0x)?%d\b`, name, value)).MatchString(text) {
			t.Errorf("%s is not %d", name, value)
		}
	}
}
