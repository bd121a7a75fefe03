// Adds rows to cells. Each stage that counts completes this file with its own `cell_of`.

const QUADS_PER_THREAD = 8u;
const NO_CELL = 0xffffffffu;
const CACHE_LINES = 1024u;

@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

// A private sum for each of the cells that this workgroup's first rows fell in. A hot cell is
// all but sure to be among them, and then costs one global addition for the whole workgroup.
var<workgroup> cached_cells: array<atomic<u32>, CACHE_LINES>;
var<workgroup> cached_sums: array<atomic<u32>, 2u * CACHE_LINES>;

// Sums of weights use half of the lines, to fit the 16 KiB that every adapter has.
fn cache_lines() -> u32 {
    return select(CACHE_LINES, CACHE_LINES / 2u, WEIGHTED);
}

fn cache_line(cell: u32) -> u32 {
    return ((cell * 0x9e3779b1u) >> 22u) % cache_lines();
}

fn cached_word(line: u32, word: u32) -> u32 {
    if word >= words_per_cell() {
        return 0u;
    }
    return atomicLoad(&cached_sums[line * words_per_cell() + word]);
}

fn cell_unless_padding(row: Row) -> u32 {
    if row.high == PADDING {
        return NO_CELL;
    }
    return cell_of(row);
}

// WGSL has no pointer that can be to either kind of memory. The result is the word as it was.
fn add_word(is_cached: bool, index: u32, term: u32) -> u32 {
    if term == 0u {
        return 0u;
    }
    if is_cached {
        return atomicAdd(&cached_sums[index], term);
    }
    return atomicAdd(&sums[index], term);
}

// Whoever wraps a word carries into the next, so the sum is right once all have finished.
fn add_at(is_cached: bool, place: u32, amount: vec4<u32>) {
    let index = place * words_per_cell();
    _ = add_word(is_cached, index, amount.x);
    if WEIGHTED {
        let low_carry = carry(add_word(is_cached, index + 1u, amount.y), amount.y);
        let middle = amount.z + low_carry;
        let middle_carry = carry(amount.z, low_carry) + carry(add_word(is_cached, index + 2u, middle), middle);
        _ = add_word(is_cached, index + 3u, amount.w + middle_carry);
    }
}

fn add(cell: u32, amount: vec4<u32>) {
    if cell != NO_CELL {
        let line = cache_line(cell);
        let is_cached = atomicLoad(&cached_cells[line]) == cell;
        add_at(is_cached, select(cell, line, is_cached), amount);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first_quad = group.x * THREADS * QUADS_PER_THREAD + thread;

    // wgpu's own clearing is off, since on Metal it leaves all of it to one thread.
    for (var line = thread; line < cache_lines(); line += THREADS) {
        atomicStore(&cached_cells[line], NO_CELL);
        for (var word = 0u; word < words_per_cell(); word++) {
            atomicStore(&cached_sums[line * words_per_cell() + word], 0u);
        }
    }
    workgroupBarrier();

    let sample = load_quad(first_quad);
    for (var row = 0u; row < 4u; row++) {
        let cell = cell_unless_padding(row_of(sample, row));
        atomicStore(&cached_cells[cache_line(cell)], cell);
    }
    workgroupBarrier();

    // Rows that repeat the cell before them are summed in registers.
    var run_cell = NO_CELL;
    var run_amount = vec4(0u);
    for (var turn = 0u; turn < QUADS_PER_THREAD; turn++) {
        let quad = load_quad(first_quad + turn * THREADS);
        for (var index = 0u; index < 4u; index++) {
            let row = row_of(quad, index);
            let cell = cell_unless_padding(row);
            if cell != run_cell {
                add(run_cell, run_amount);
                run_cell = cell;
                run_amount = vec4(0u);
            }
            run_amount = add_amounts(run_amount, amount_of(row));
        }
    }
    add(run_cell, run_amount);
    workgroupBarrier();

    for (var line = thread; line < cache_lines(); line += THREADS) {
        let amount = vec4(cached_word(line, 0u), cached_word(line, 1u), cached_word(line, 2u), cached_word(line, 3u));
        if amount.x != 0u {
            add_at(false, atomicLoad(&cached_cells[line]), amount);
        }
    }
}
