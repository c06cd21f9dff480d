# shellcheck shell=bash
# Each cluster has cgroups of its own: two kubelets in one tree would each end the other's pods as orphans.

cgroups_are_unified() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

# Version 1: below the caller's cgroups, whose limits then hold for the pods too.
# Version 2: below the root, the only cgroup that may hold both processes and children with controllers.
parent_cgroups() {
  if cgroups_are_unified; then
    echo /sys/fs/cgroup
    return
  fi
  local controllers path dir
  while IFS=: read -r _ controllers path; do
    controllers=${controllers#name=}
    dir=/sys/fs/cgroup/${controllers:-unified}
    # In a container, the caller's cgroup may be what is mounted at the top.
    if [[ -d $dir$path ]]; then echo "$dir$path"; elif [[ -d $dir ]]; then echo "$dir"; fi
  done </proc/self/cgroup
}

create_cgroups() {
  local parent own setting
  while read -r parent; do
    own=$parent/$UNIQUE_NAME
    echo "$own" >>"$STATE/cgroups"
    mkdir -p "$own"
    if cgroups_are_unified; then
      delegate_controllers "$parent"
      mkdir -p "$own/node"
    elif [[ -e $parent/cpuset.cpus ]]; then
      for setting in cpuset.cpus cpuset.mems; do cat "$parent/$setting" >"$own/$setting"; done
    fi
  done < <(parent_cgroups)
}

delegate_controllers() { sed -E 's/[^ ]+/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"; }

join_cgroups() {
  local own
  while read -r own; do echo $$ >"$own/cgroup.procs"; done <"$STATE/cgroups"
}

# It fails for as long as a process is left in them.
remove_cgroups() {
  local own
  [[ -e $STATE/cgroups ]] || return 0
  while read -r own; do
    [[ ! -d $own ]] || find "$own" -depth -type d -exec rmdir {} + || return
  done <"$STATE/cgroups"
}
