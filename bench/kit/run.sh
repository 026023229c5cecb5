#!/usr/bin/env bash
# Checks lvqgpu on this host's GPU, and times it beside JAX and PyTorch where Python has them. It needs
# no Go and no network, goes on after a failure, and ends within 8 minutes with one table.
#
#   ./run.sh [FOLDER FOR THE LOGS]
#
# PYTHON names the rival's Python, and LIMIT the seconds in all. With CHECKS_ONLY=1 nothing is timed.
set -u
kit=$(cd "$(dirname "$0")" && pwd)
logs=${1:-lvqgpu-kit-logs}
limit=${LIMIT:-465}
python=${PYTHON:-python3}
mkdir -p "$logs" || exit 1
logs=$(cd "$logs" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
for packed in "$kit"/lvqgpu*.gz; do
  name=$(basename "$packed" .gz)
  gzip -dc "$packed" >"$name" && chmod +x "$name"
done
mkdir rows

# row NUMBER NAME OUTCOME DETAIL records a line of the table.
row() { printf '%-34s %-8s %s\n' "$2" "$3" "$4" >"rows/$1"; }

# step NUMBER NAME DEADLINE COMMAND... runs a command until that second of the whole, at the latest.
step() {
  local number=$1 name=$2 left=$(($3 - SECONDS)) began=$SECONDS outcome=pass
  shift 3
  if ((left < 2)); then
    row "$number" "$name" skipped "no time was left"
    return 1
  fi
  timeout -k 3 "$left" "$@" >"$number.out" 2>"$number.err"
  case $? in
  0) ;;
  124 | 137) outcome=timeout ;;
  *) outcome=FAIL ;;
  esac
  { echo "== $name: $*" && cat "$number.out" "$number.err"; } >"$number.log"
  if [ $outcome = pass ]; then
    row "$number" "$name" pass "$((SECONDS - began)) s"
  else
    row "$number" "$name" $outcome "$(tail -n 1 "$number.err" | cut -c 1-150)"
    return 1
  fi
}

# The checks mostly wait for the compiler, so they run side by side.
checks=$((limit * 2 / 5))
[ -z "${CHECKS_ONLY:-}" ] || checks=$limit
step 10 devices $checks ./lvqgpu devices
step 11 "gradients, float64" $checks ./lvqgpu gradcheck --device cuda --precision float64 &
step 12 "gradients, float32" $checks ./lvqgpu gradcheck --device cuda --precision float32 &
step 13 "trainings equal the CPU's" $checks ./lvqgpu gradcheck --device cuda --trainings &
wide="example:spectra --reduce off --rank 8 --epochs 2"
step 14 "a seed repeats" $checks sh -c \
  "for m in a b; do ./lvqgpu train $wide --device cuda --seed 7 -o \$m.lvq || exit; done; cmp a.lvq b.lvq >&2" &
if [ -x lvqgpu-cu ]; then
  step 15 "gradients, cu binding" $checks ./lvqgpu-cu gradcheck --device cuda --precision float32 &
  step 16 "a study, cu binding" $checks ./lvqgpu-cu study example:pima --splits 4 --epochs 5 --device cuda &
else
  row 15 "cu binding" skipped "the kit was made without LVQGPU_CUDA_HOME"
fi
number=20
for tool in memcheck racecheck; do
  for case in "resident:example:pima --epochs 2" "online:example:wbc --distance renyi --batch-size 1 --epochs 1" "wide:$wide"; do
    if PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer >/dev/null; then
      # shellcheck disable=SC2086 # the case is a list of arguments
      PATH=$PATH:/usr/local/cuda/bin step $number "$tool, ${case%%:*}" $checks \
        compute-sanitizer --tool $tool --error-exitcode 1 ./lvqgpu train ${case#*:} --device cuda &
    else
      row $number "$tool, ${case%%:*}" skipped "compute-sanitizer was not found"
    fi
    number=$((number + 1))
  done
done
wait

if [ -z "${CHECKS_ONLY:-}" ]; then
  rival=()
  if command -v "$python" >/dev/null; then rival=(--rival "$python"); fi
  number=30
  for scale in 1 10; do
    for workload in study-euclid study-cs study-gmlvq large-gmlvq study-online; do
      # No workload may take more than twice its share of the time that is left.
      deadline=$((SECONDS + 2 * (limit - SECONDS) / (41 - number)))
      if step $number "$workload x$scale" $deadline ./lvqgpu bench --device cuda --only $workload --scale $scale "${rival[@]}"; then
        tail -n +2 $number.out | sed 's/  */ /g; s/^/    /' >>rows/$number
      fi
      number=$((number + 1))
    done
  done
fi

{
  cat 10.out
  echo
  cat rows/*
  [ -n "${CHECKS_ONLY:-}" ] || echo "Timings are: lvqgpu, JAX, PyTorch, ratio, our cost, their cost."
} | tee "$logs/table.txt"
cat ./*.log >"$logs/steps.log"
! grep -q ' FAIL \| timeout ' rows/*
