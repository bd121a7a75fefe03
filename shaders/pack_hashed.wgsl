// Lists the entries of a hash table that are in use: the two words of each key, then its sums.

@group(0) @binding(0) var<storage, read> keys: array<vec2<u32>>;
@group(0) @binding(1) var<storage, read> sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> list: array<u32>;
@group(0) @binding(3) var<storage, read_write> cursors: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let entry = id.x;
    let is_used = entry < arrayLength(&keys) && keys[entry].y != 0u;
    let start = reserve(0u, u32(is_used), thread) * (2u + words_per_cell());
    if is_used {
        list[start] = keys[entry].x - 1u;
        list[start + 1u] = keys[entry].y - 1u;
        for (var word = 0u; word < words_per_cell(); word++) {
            list[start + 2u + word] = sums[entry * words_per_cell() + word];
        }
    }
}
