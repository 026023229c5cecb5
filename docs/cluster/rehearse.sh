#!/bin/bash
# Runs study.sbatch on a private one-node Slurm on loopback, and checks that the merged shards equal
# the same study done in one process. It needs Debian's slurm-wlm and munge, touches neither's system
# configuration, and stops its daemons at the end.
#
#   docs/cluster/rehearse.sh PATH/TO/lvqgpu
set -euo pipefail

LVQGPU=$(realpath "${1:?usage: rehearse.sh PATH/TO/lvqgpu}")
script=$(dirname "$(realpath "$0")")/study.sbatch
port=${SLURM_REHEARSAL_PORT:-16817}
unset "${!SLURM_@}" "${!SBATCH_@}"
PATH=$PATH:/usr/sbin
for program in munged slurmctld slurmd sbatch; do
	command -v $program >/dev/null || { echo "$program is missing: install slurm-wlm and munge" >&2; exit 1; }
done

dir=$(mktemp -d)
export LVQGPU SLURM_CONF=$dir/slurm.conf
daemons=()
finish() {
	status=$?
	if ((status)); then tail -n 20 "$dir"/*.log >&2 || true; fi
	if ((status && ${#daemons[@]} == 3)); then timeout 10 scancel --me || true; fi
	for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
		kill "${daemons[i]}" 2>/dev/null && wait "${daemons[i]}" || true
	done
	rm -rf "$dir"
}
trap finish EXIT
cd "$dir"

await() {
	for _ in $(seq 120); do
		if "$@" >/dev/null 2>&1; then return; fi
		sleep 0.5
	done
	echo "gave up waiting for: $*" >&2
	return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

mkdir state spool
cat >slurm.conf <<CONF
ClusterName=rehearsal
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=localhost Default=YES State=UP
CONF

chmod 755 . # munged wants its socket's folder open to all
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --key-file="$dir/munge.key" --socket="$dir/munge.socket" --pid-file="$dir/munged.pid" \
	--seed-file="$dir/munge.seed" >munged.log 2>&1 &
daemons+=($!)
await test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N localhost >slurmd.log 2>&1 &
daemons+=($!)
await node_is_idle

study=(example:wbc --model "glvq,gmlvq" --splits 12 --permutations 2)
submit() { timeout 300 sbatch --wait --array="$1" "$script" 4 "${study[@]}" -o sharded; }

submit 1,2,4
if "$LVQGPU" merge sharded 2>merge.log; then
	echo "merge did not miss shard 3" >&2
	exit 1
fi
grep 'of 4: 3;' merge.log
job=$(sbatch --parsable --array=3 "$script" 4 "${study[@]}" -o sharded)
timeout 300 sbatch --wait --dependency="afterany:$job" --output=merge.log --wrap '"$LVQGPU" merge sharded'

"$LVQGPU" study "${study[@]}" -o whole >whole.log 2>&1
for file in whole/*.csv whole/results.json whole/model.lvq; do
	cmp "$file" "sharded/${file#whole/}"
done
echo "4 shards on $(sbatch --version) equal the study done in one process"
