#!/usr/bin/env bash
# Checks lvqgpu on this host's GPU, and times it beside the CPU, and beside JAX and PyTorch where Python
# has them. It needs no Go and no network, goes on after a failure, and ends within LIMIT seconds (570).
# Each step's outcome is printed and logged as it comes.
#
#   ./run.sh [FOLDER FOR THE LOGS]
#
# PYTHON names the rival's Python. PARTS picks from: checks sanitizers defaults race kernels large.
set -u
kit=$(cd "$(dirname "$0")" && pwd)
logs=${1:-lvqgpu-kit-logs}
limit=${LIMIT:-570}
python=${PYTHON:-python3}
parts=" ${PARTS:-checks sanitizers defaults race kernels large} "
mkdir -p "$logs" || exit 1
logs=$(cd "$logs" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
for packed in "$kit"/lvqgpu*.gz; do
  name=$(basename "$packed" .gz)
  gzip -dc "$packed" >"$name" && chmod +x "$name"
done
: >"$logs/table.txt"
: >"$logs/steps.log"
PATH=$PATH:/usr/local/cuda/bin

wanted() { [[ $parts == *" $1 "* ]]; }

# row NAME OUTCOME DETAIL adds a line to the table.
row() { printf '%-80s %-8s %s\n' "$@" | tee -a "$logs/table.txt"; }

# step NAME SHARE COMMAND... runs a command for at most that percentage of the time that is left. All that
# it prints goes to the log at once, and its standard output stays in the file $output.
step() {
  local name=$1 seconds=$(((limit - SECONDS) * $2 / 100)) began=$EPOCHREALTIME status errors
  shift 2
  output=$(mktemp -p .) errors=$(mktemp -p .)
  if ((seconds < 2)); then
    row "$name" skipped "no time was left"
    return 1
  fi
  # shellcheck disable=SC2016 # this is awk
  local log=(awk -v name="$name" -v file="$logs/steps.log" '{ print; print name ": " $0 >>file; fflush(file) }')
  {
    timeout -k 3 "$seconds" "$@" 2>&3 | "${log[@]}" >"$output"
    echo "${PIPESTATUS[0]}" >"$output.status"
  } 3>&1 | "${log[@]}" >"$errors"
  status=$(<"$output.status")
  case $status in
  0) row "$name" pass "$(((${EPOCHREALTIME/[.,]/} - ${began/[.,]/}) / 1000)) ms" ;;
  124 | 137) row "$name" timeout "after $seconds s" ;;
  *) row "$name" FAIL "$(tail -n 1 "$errors" | cut -c 1-150)" ;;
  esac
  return "$status"
}

# shown is step, with the command's output in the table.
shown() {
  step "$@"
  local status=$?
  sed 's/^/    /' "$output" | tee -a "$logs/table.txt"
  return $status
}

shown devices 20 ./lvqgpu devices --need-gpu || exit 1

# The checks mostly wait for the compiler, so they run side by side.
if wanted checks; then
  step "gradients, float64" 90 ./lvqgpu gradcheck --device cuda --precision float64 &
  step "gradients, float32" 90 ./lvqgpu gradcheck --device cuda --precision float32 &
  step "trainings equal the CPU's" 90 ./lvqgpu gradcheck --device cuda --trainings &
  train="./lvqgpu train example:spectra --reduce off --rank 8 --epochs 5 --device cuda --seed 7"
  step "the default chooses" 90 ./lvqgpu train example:segmentation --device cuda &
  step "a seed repeats" 90 sh -c "$train -o a.lvq && $train -o b.lvq && cmp a.lvq b.lvq >&2" &
  if [ -x lvqgpu-cu ]; then
    step "trainings, cu binding" 90 ./lvqgpu-cu gradcheck --device cuda --trainings &
  else
    row "cu binding" skipped "the kit was made without LVQGPU_CUDA_HOME"
  fi
fi
if wanted sanitizers && command -v compute-sanitizer >/dev/null; then
  for tool in memcheck racecheck; do
    for case in "resident:example:pima --epochs 2" "online:example:wbc --distance renyi --batch-size 1 --epochs 1" \
      "tiles:example:spectra --reduce off --rank 20 --lr 1e-4 --epochs 5" \
      "strips:example:segmentation --model lgmlvq --epochs 5"; do
      # shellcheck disable=SC2086 # the case is a list of arguments
      step "$tool, ${case%%:*}" 30 \
        compute-sanitizer --tool $tool --error-exitcode 1 ./lvqgpu train ${case#*:} --calibrate off --device cuda &
    done
  done
elif wanted sanitizers; then
  row sanitizers skipped "compute-sanitizer was not found"
fi
wait

# Whole processes. The first on the GPU compiles, and the first with auto measures the card.
if wanted defaults; then
  for settings in "--model gmlvq" "--distance cauchy-schwarz --lr 1e-8 --epochs 1000" "--model auto"; do
    for device in cpu cuda cuda auto; do
      # shellcheck disable=SC2086 # the settings are a list of arguments
      step "study $settings, $device" 20 ./lvqgpu study example:spectra --splits 1000 $settings --device $device --json
    done
  done
fi

rival=()
if command -v "$python" >/dev/null; then rival=(--rival "$python"); fi
if wanted race; then shown "five workloads" 70 ./lvqgpu bench --device cuda --repeats 3 "${rival[@]}"; fi
if wanted kernels; then step "kernels and tunings (see steps.log)" 70 ./lvqgpu bench --device cuda --kernels; fi
if wanted large; then shown "ten times the size" 98 ./lvqgpu bench --device cuda --scale 10 "${rival[@]}"; fi
! grep -q ' FAIL \| timeout ' "$logs/table.txt"
