// Lists the keys of the rows whose side has no table: negatives from the front, and positives from the back.

@group(0) @binding(2) var<storage, read_write> list: array<u32>;
@group(0) @binding(3) var<storage, read> table_of_side: array<u32>;
// The length of each class's part of the list.
@group(0) @binding(4) var<storage, read_write> cursors: array<atomic<u32>>;

// 1 or 0.
fn left_over(quad: Quad, index: u32) -> u32 {
    let row = row_of(quad, index);
    return u32(row.high != PADDING && table_of_side[side_of(row)] == 0u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let quad = load_quad(id.x);
    let is_left = vec4(left_over(quad, 0u), left_over(quad, 1u), left_over(quad, 2u), left_over(quad, 3u));
    var next_negative = reserve(0u, dot(is_left, vec4(1u) - quad.labels), thread);
    var next_positive = reserve(1u, dot(is_left, quad.labels), thread);
    for (var index = 0u; index < 4u; index++) {
        let row = row_of(quad, index);
        if is_left[index] == 1u && row.label == 0u {
            list[next_negative] = key_of(row);
            next_negative++;
        } else if is_left[index] == 1u {
            list[arrayLength(&list) - 1u - next_positive] = key_of(row);
            next_positive++;
        }
    }
}
