#!/usr/bin/env bash
# Runs the AVX-512 assembly on a machine that lacks it: Bochs emulates a Skylake-X without a network,
# and boots Linux into the test binaries. Timings from it mean nothing.
#
# Usage: internal/simd/emulate-avx512.sh [PATTERN [PACKAGE...]]
#   PATTERN  as for go test -run. Subtests named avx512 must be among those that it selects.
#            The default leaves out GradientsAtOddSizes/avx512, whose oracles are slow to emulate.
#   PACKAGE  by default ./internal/simd, ./internal/precision and ./cpu
#   KERNEL   (environment) a Linux image for amd64, by default the newest /boot/vmlinuz-*
#   LIMIT    (environment) the seconds after which the run counts as failed, by default 3600
#
# It needs these Debian packages:
#   bochs bochs-term bochsbios vgabios isolinux syslinux-common xorriso cpio busybox-static
# and a kernel. That of linux-image-cloud-amd64 will do, and need not be installed:
#   apt-get download linux-image-VERSION-cloud-amd64 && dpkg-deb -x linux-image-*.deb kernel
set -euo pipefail

pattern=${1:-'(Product|Chain|Functions|ARunInABatch)/avx512|InstructionSetsAgree/avx|ConvertGives'}
packages=("${@:2}")
[[ ${#packages[@]} -gt 0 ]] || packages=(./internal/simd ./internal/precision ./cpu)

fail() {
	echo "emulate-avx512: $*" >&2
	exit 1
}

for tool in go bochs xorriso cpio busybox; do
	command -v $tool >/dev/null || fail "$tool is missing; the top of this script lists the packages"
done
kernel=${KERNEL:-$(printf '%s\n' /boot/vmlinuz-* | sort -V | tail -n 1)}
[[ -r $kernel ]] || fail "can't read the kernel $kernel; name one in KERNEL"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{root/tests,root/tmp,cd}
cp "$kernel" "$work/cd/linux"
cd "$(dirname "$0")/../.."
CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go test -c -ldflags=-s -o "$work/root/tests/" "${packages[@]}"
cd "$work"

cp "$(command -v busybox)" root/
printf %s "$pattern" >root/pattern
cat >root/init <<'END'
#!/busybox sh
verdict=passed
for binary in /tests/*; do
	"$binary" -test.v -test.run "$(/busybox cat /pattern)" || verdict=failed
done
echo "verdict: $verdict"
/busybox sleep 1 # for the serial port to drain
/busybox poweroff -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >cd/initrd

cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 cd/
# Linux turns AVX off if it doubts the size of an emulated compacted XSAVE area, so it gets none.
cat >cd/isolinux.cfg <<'END'
default linux initrd=initrd console=ttyS0,115200 quiet mitigations=off cryptomgr.notests clearcpuid=xsaves,xsavec
END
xorriso -report_about SORRY -as mkisofs -o boot.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table cd 2>xorriso.log ||
	fail "$(cat xorriso.log)"

cat >bochsrc <<'END'
cpu: model=corei7_skylake_x, ips=200000000, reset_on_triple_fault=0
megs: 1024
clock: sync=none
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial.log
display_library: term
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
info: action=ignore
error: action=ignore
END
# Debian's build starts in its debugger. Powering off ends it with a status that is not 0.
printf 'continue\nquit\n' >debugger
touch serial.log
TERM=vt100 timeout -s KILL "${LIMIT:-3600}" nice -n 19 bochs -q -f bochsrc -rc debugger </dev/null >console.log 2>&1 &
emulator=$!
trap 'kill -KILL -- -$emulator 2>/dev/null || true; rm -rf "$work"' EXIT
tail -n +1 -f --pid=$emulator serial.log &
wait $!

grep -q '^verdict:' serial.log || fail "the tests did not finish. Bochs said: $(tail -n 8 console.log bochs.log)"
grep -q '^verdict: passed' serial.log || fail "a test failed"
passed=$(grep -c -- '--- PASS: .*/avx512' serial.log) || fail "no avx512 subtest ran"
echo "$passed avx512 subtests passed"
