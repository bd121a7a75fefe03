//! How much memory the machine, the control group and the process's own limits allow.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

pub(crate) fn allowed_bytes() -> u64 {
    static OF_MACHINE: OnceLock<u64> = OnceLock::new();
    let of_machine = *OF_MACHINE.get_or_init(of_machine);
    // A process can lower these limits at any time.
    #[cfg(target_os = "linux")]
    let of_machine = linux::address_space().into_iter().fold(of_machine, u64::min);
    of_machine
}

fn of_machine() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let limits = [own_group, system.cgroup_limits()].into_iter().flatten().map(|limits| limits.total_memory);
    #[cfg(target_os = "linux")]
    let limits = limits.chain(linux::throttling_limit());
    limits.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}

/// The limits that sysinfo does not read.
#[cfg(target_os = "linux")]
mod linux {
    use std::fs::read_to_string;
    use std::path::Path;

    use rustix::process::{Resource, getrlimit};

    /// Past `memory.high`, a control group is slowed to a crawl instead of being killed.
    pub(super) fn throttling_limit() -> Option<u64> {
        lowest_memory_high(Path::new("/sys/fs/cgroup"), &read_to_string("/proc/self/cgroup").ok()?)
    }

    /// `membership` is the text of `/proc/self/cgroup`. A group's limit binds all the groups below it.
    fn lowest_memory_high(root: &Path, membership: &str) -> Option<u64> {
        let own_group = membership.lines().find_map(|line| line.strip_prefix("0::/"))?;
        let limit =
            |group: &Path| read_to_string(root.join(group).join("memory.high")).ok()?.trim().parse().ok();
        Path::new(own_group).ancestors().filter_map(limit).min()
    }

    /// What `ulimit -v` and `ulimit -d` leave, beyond what the process has mapped already.
    pub(super) fn address_space() -> Option<u64> {
        let room = |(resource, field): (Resource, &str)| {
            let limit = getrlimit(resource).current?;
            Some(limit.saturating_sub(mapped_bytes(field).unwrap_or(0)))
        };
        [(Resource::As, "VmSize:"), (Resource::Data, "VmData:")].into_iter().filter_map(room).min()
    }

    fn mapped_bytes(field: &str) -> Option<u64> {
        let status = read_to_string("/proc/self/status").ok()?;
        let kibibytes = status.lines().find_map(|line| line.strip_prefix(field))?.trim_end_matches("kB");
        kibibytes.trim().parse::<u64>().ok().map(|kibibytes| kibibytes * 1024)
    }

    #[cfg(test)]
    mod tests {
        use super::lowest_memory_high;

        #[test]
        fn the_lowest_limit_from_the_own_group_up_binds() {
            let root = tempfile::tempdir().unwrap();
            for (group, limit) in
                [("jobs", "3000\n"), ("jobs/ours", "max\n"), ("jobs/ours/task", "5000\n"), ("other", "10\n")]
            {
                std::fs::create_dir_all(root.path().join(group)).unwrap();
                std::fs::write(root.path().join(group).join("memory.high"), limit).unwrap();
            }
            assert_eq!(lowest_memory_high(root.path(), "1:cpu:/other\n0::/jobs/ours/task\n"), Some(3000));
            assert_eq!(lowest_memory_high(root.path(), "0::/\n"), None);
        }
    }
}
