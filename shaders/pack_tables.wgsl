// Packs tables for their way to the host. A key with rows becomes one word: their number above its offset.

@group(0) @binding(0) var<storage, read> tables: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> list: array<u32>;
// For each table, where its next word goes.
@group(0) @binding(2) var<storage, read_write> cursors: array<atomic<u32>>;

const QUADS_PER_TABLE = 16384u;
// Set in the cursor of a table that has too many rows to gain by packing, and is copied as it is.
const COPY_WHOLE = 0x80000000u;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let table = id.y;
    let first_offset = 4u * id.x;
    let counts = tables[table * QUADS_PER_TABLE + id.x];
    let cursor = atomicLoad(&cursors[table]);
    let is_copied = cursor >= COPY_WHOLE;
    let keys_with_rows = dot(vec4<u32>(counts != vec4(0u)), vec4(1u));
    var next = reserve(table, select(keys_with_rows, 0u, is_copied), thread);
    for (var index = 0u; index < 4u; index++) {
        if is_copied {
            list[cursor - COPY_WHOLE + first_offset + index] = counts[index];
        } else if counts[index] != 0u {
            list[next] = (counts[index] << 16u) | (first_offset + index);
            next++;
        }
    }
}
