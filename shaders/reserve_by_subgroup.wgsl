// `reserve` as in `reserve_by_workgroup.wgsl`, for an adapter with subgroups. It needs no barrier.

fn reserve(cursor: u32, items: u32, thread: u32) -> u32 {
    let before = subgroupExclusiveAdd(items);
    let all = subgroupAdd(items);
    var start = 0u;
    // Only the first thread that has any items passes.
    if items > 0u && before == 0u {
        start = atomicAdd(&cursors[cursor], all);
    }
    return subgroupAdd(start) + before;
}
