#!/bin/sh
# Run a command beside a real one-node Slurm, in a network that has only loopback.
# It needs root, and Debian's slurm-wlm, munge and iproute2. All state goes in FOLDER.
#     unshare --net --pid --fork --mount-proc sh slurm_sandbox.sh FOLDER COMMAND...
set -eu
state=$1
shift
ip link set lo up
ip address add 127.0.0.2/8 dev lo # name resolution wants an address besides 127.0.0.1
mkdir -p "$state/spool" "$state/saved"
head -c 128 /dev/urandom >"$state/munge.key"
chmod 600 "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge" \
    --pid-file "$state/munge.pid" --log-file "$state/munge.log" --seed-file "$state/munge.seed"

export SLURM_CONF="$state/slurm.conf"
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$state/munge
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=64 RealMemory=200000
PartitionName=main Nodes=ALL Default=YES
EOF
slurmctld
slurmd
until sinfo --noheader --states idle | grep -q idle; do sleep 0.5; done
export DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS='{"host": "127.0.0.1"}'
"$@"
