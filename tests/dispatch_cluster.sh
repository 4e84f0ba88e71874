#!/bin/sh
# usage: unshare --net --uts --pid --fork --kill-child --mount-proc dispatch_cluster.sh
# A two-node Slurm on loopback, with its files in the present folder. It trusts every client, so it
# needs a network namespace of its own. It ends with its process namespace.
set -eu
[ $$ = 1 ] || { sed -n 's/^# usage/usage/p' "$0" >&2 && exit 2; }
hostname localhost
ip link set lo up
# The resolver gives IPv4 addresses only to a machine that has one besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/%n
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/%n.pid
GresTypes=gpu
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=6
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=6 Gres=gpu:2
PartitionName=all Nodes=one,two Default=YES
END
echo 'NodeName=two Name=gpu File=/dev/zero,/dev/full Flags=nvidia_gpu_env' >gres.conf
mkdir state one two
export SLURM_CONF="$PWD/slurm.conf" PATH="$PATH:/usr/sbin"
slurmctld -D &
slurmd -D -N one &
slurmd -D -N two &
touch started
wait
