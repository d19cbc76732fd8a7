#!/usr/bin/env bash
# Runs the pipeline on a Flink cluster of two task managers, kills one in the second pass, and
# compares the codebook with that of a local run. It needs Linux, root, Java 17, Maven and iproute2.
# The cluster lives in network and process namespaces of its own, and ends with the script.
#
#	bash beam/flink/trial.sh FOLDER ARGUMENTS...
#
# FOLDER keeps the jars and logs. The arguments go to condense-beam, and should give it a minute's work.
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
work=$(realpath -m "${1:?give a folder, then the arguments of condense-beam}")
shift

if ((BASHPID != 1)); then
	mkdir -p "$work"
	mvn -q -B -f "$here/pom.xml" dependency:copy-dependencies -DoutputDirectory="$work/lib"
	# The second program starts a worker for a task manager.
	CGO_ENABLED=0 go build -C "$here/.." -o "$work/" ./cmd/condense-beam github.com/apache/beam/sdks/v2/go/container
	exec unshare --net --pid --fork --mount-proc --kill-child bash "$here/trial.sh" "$work" "$@"
fi

ip link set lo up
rm -rf "$work/tmp"
mkdir -p "$work/conf" "$work/tmp"
cat >"$work/conf/config.yaml" <<END
jobmanager.rpc.address: localhost
jobmanager.rpc.port: 6123
jobmanager.memory.process.size: 1600m
rest.address: localhost
taskmanager.host: localhost
taskmanager.numberOfTaskSlots: 1
taskmanager.cpu.cores: 1
taskmanager.memory.task.heap.size: 1g
taskmanager.memory.task.off-heap.size: 512m
taskmanager.memory.managed.size: 512m
taskmanager.memory.network.min: 256m
taskmanager.memory.network.max: 256m
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 256m
taskmanager.memory.jvm-overhead.max: 256m
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 5
restart-strategy.fixed-delay.delay: 10s
END

# On one machine, workers would overwrite each other's copy of the program.
cat >"$work/worker" <<END
#!/bin/sh
exec "$work/container" "\$@" --semi_persist_dir "\$(mktemp -d -p "$work/tmp")"
END
chmod +x "$work/worker"

# start runs a Java class in the background, as a group of processes. It takes a name for the log.
start() {
	local package opens=()
	for package in java.lang java.util java.util.concurrent.atomic java.nio sun.nio.ch; do
		opens+=("--add-opens=java.base/$package=ALL-UNNAMED")
	done
	setsid java "${opens[@]}" -XX:TieredStopAtLevel=1 -Djava.io.tmpdir="$work/tmp" -cp "$work/lib/*" "${@:2}" >"$work/$1.log" 2>&1 &
}

start_task_manager() { start "$1" org.apache.flink.runtime.taskexecutor.TaskManagerRunner --configDir "$work/conf"; }

# await waits up to five minutes for a pattern in a log, and no longer than the client runs.
await() {
	for _ in {1..1500}; do
		! grep -Eq "$2" "$work/$1.log" || return 0
		kill -0 "${client:-1}" || break
		sleep 0.2
	done
	echo "$work/$1.log never showed: $2" >&2
	return 1
}

start job-manager org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint --configDir "$work/conf"
start_task_manager first
start_task_manager second
second=$!
start job-server org.apache.beam.runners.flink.FlinkJobServerDriver --flink-master localhost:8081 \
	--flink-conf-dir "$work/conf" --job-host localhost --artifacts-dir "$work/tmp/artifacts"
await first 'Successful registration'
await second 'Successful registration'
await job-server 'Job server now running'

rm -f "$work/flink.json"
"$work/condense-beam" "$@" -o "$work/flink.json" --runner flink --endpoint localhost:8099 --parallelism 2 \
	--environment_type PROCESS --environment_config "{\"command\": \"$work/worker\"}" >"$work/client.log" 2>&1 &
client=$!

await second 'pass 2/\{?beam.sketchPartsFn.*to RUNNING'
sleep 1
kill -KILL -- "-$second"
echo "killed a task manager and its worker after ${SECONDS}s"
start_task_manager third # as a cluster's manager would

wait "$client"
echo "the job ended after ${SECONDS}s; $(grep -c 'to FAILED' "$work/job-manager.log") tasks failed on the way"
"$work/condense-beam" "$@" -o "$work/local.json"
cmp "$work/flink.json" "$work/local.json"
echo 'the codebook is that of a local run, byte for byte'
