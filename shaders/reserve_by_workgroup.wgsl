// Room at the end of a list, for one global atomic a workgroup.

var<workgroup> reserved_items: atomic<u32>;
var<workgroup> reserved_start: u32;

// Where this thread's items go. Every thread of the workgroup calls it, with the same one of `cursors`.
fn reserve(cursor: u32, items: u32, thread: u32) -> u32 {
    if thread == 0u {
        atomicStore(&reserved_items, 0u);
    }
    workgroupBarrier();
    var before = 0u;
    if items > 0u {
        before = atomicAdd(&reserved_items, items);
    }
    workgroupBarrier();
    if thread == 0u && atomicLoad(&reserved_items) > 0u {
        reserved_start = atomicAdd(&cursors[cursor], atomicLoad(&reserved_items));
    }
    workgroupBarrier();
    return reserved_start + before;
}
