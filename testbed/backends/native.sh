# shellcheck shell=bash
# Kubernetes' own programs in Linux namespaces, for a machine that has root but no Docker engine.

source "$TESTBED/native/settings.sh"
source "$TESTBED/native/cgroups.sh"

backend_allowed() {
  local obstacle
  obstacle=$(first_obstacle)
  [[ -z $obstacle ]] || { say "Not using the native cluster: $obstacle."; return 1; }
}

first_obstacle() {
  local runtime
  if [[ $(uname) != Linux ]]; then echo "it needs Linux"
  elif ((EUID != 0)); then echo "it needs root"
  elif ! has apt-get || ! has ps; then echo "it needs apt-get and ps, as on Debian or Ubuntu"
  elif runtime=$(foreign_runtime); then echo "this machine already runs $runtime"
  elif ! unshare --cgroup "${NAMESPACES[@]}" true 2>/dev/null; then echo "root may not create namespaces here"
  elif ! user_agrees; then echo "you declined"
  fi
}

# The processes of our own clusters, whatever their names, carry TESTBED_NODE in their environment.
foreign_runtime() {
  local pid program
  while read -r pid program; do
    if [[ -e /proc/$pid/exe ]] && ! grep -qaz '^TESTBED_NODE=' "/proc/$pid/environ" 2>/dev/null; then
      echo "$program"
      return
    fi
  done < <(ps -eo pid=,comm= | awk '$2 ~ /^(kubelet|kubelite|k3s.*|containerd|dockerd|crio|conmon)$/')
  return 1
}

user_agrees() {
  local answer
  if [[ ! -t 0 || -n ${TESTBED_AGREED:-} ]] || "$TESTBED/native/install" check; then return; fi
  say "The native cluster runs Kubernetes as root, in namespaces of its own."
  say "It installs these system packages with apt-get: ${SYSTEM_PACKAGES[*]}."
  read -rp "Go ahead? [y/N] " answer
  [[ $answer == [yY]* ]]
}

backend_up() {
  "$TESTBED/native/install"
  quietly node-config "$TESTBED/native/configure"
  create_cgroups
  start_daemon node "$TESTBED/native/node" launch
  # Before this file exists, node.pid may name a process that is still in the machine's network.
  wait_for 10 test -e "$STATE/isolated" || die "The node did not start. See $LOGS/node.log."
  wait_for 90 in_node_network kubectl wait node/node --for=condition=Ready --timeout=0 ||
    die "The node did not become Ready. See the logs in $LOGS."
  wait_for 30 in_node_network kubectl get serviceaccount default ||
    die "The controller manager did not start. See the logs in $LOGS."
  # A node can be Ready on a kernel that refuses to run its containers.
  quietly first-pod in_node_network kubectl run first-pod --image "$PAUSE_IMAGE" --restart Never \
    --attach --rm --pod-running-timeout 60s -- true
}

backend_runs() { daemon_runs node && [[ -e $STATE/isolated ]]; }
in_node_network() { nsenter -t "$(<"$STATE/node.pid")" --net "$@"; }
backend_exec() { exec nsenter -t "$(<"$STATE/node.pid")" --net "$@"; }
backend_build() { "$TESTBED/native/images" build "$@"; }
backend_host() { echo "$NODE_IP"; }
backend_listen_address() { echo "$NODE_IP"; }

# A Unix socket is the one thing that both networks can reach.
backend_publish() (
  cd "$STATE" || exit
  start_daemon "publish-$1-inside" "$TESTBED/cluster" run socat "UNIX-LISTEN:$1.sock,fork" "TCP:127.0.0.1:$1"
  start_daemon "publish-$1-outside" socat "TCP-LISTEN:$1,bind=127.0.0.1,reuseaddr,fork" "UNIX-CONNECT:$1.sock"
)

backend_down() { wait_for 60 remove_cgroups || die "Some processes of the $NAME cluster did not end."; }
