// Counts rows into cells. Each stage completes this file with its own `cell_of`.
//
// Scores are only ever bits: shaders may flush subnormals and assume that there is no infinity.
// Every loop is short, because some drivers end a long one without a word.

// Whether a score takes two words.
override WIDE: bool;

const THREADS = 256u;
const QUADS_PER_THREAD = 16u;
const CACHE_BITS = 10u;
const CACHE_CELLS = 1u << CACHE_BITS;
const NO_CELL = 0xffffffffu;

struct Batch {
    rows: u32,
    // Pages that were given a table after this many are the host's to count, for this batch.
    resident_pages: u32,
    // A bit for each row, lowest first.
    labels: array<u32>,
}

@group(0) @binding(0) var<storage, read> scores: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read> batch: Batch;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

// A private counter for each of the cells that this workgroup's first rows fell in. A hot cell is
// all but sure to be among them, and then costs one global atomic for the whole workgroup.
var<workgroup> cached_cells: array<atomic<u32>, CACHE_CELLS>;
var<workgroup> cached_counts: array<atomic<u32>, CACHE_CELLS>;

fn cache_line(cell: u32) -> u32 {
    return (cell * 0x9e3779b1u) >> (32u - CACHE_BITS);
}

// The cells of four rows, from 16-byte loads.
fn cells_of_quad(quad: u32) -> vec4<u32> {
    let first_row = 4u * quad;
    if first_row >= batch.rows {
        return vec4(NO_CELL);
    }
    var high: vec4<u32>;
    var low = vec4(0u);
    if WIDE {
        let front = scores[2u * quad];
        let back = scores[2u * quad + 1u];
        high = vec4(front.yw, back.yw);
        low = vec4(front.xz, back.xz);
    } else {
        high = scores[quad];
    }
    let labels = (vec4(batch.labels[first_row / 32u] >> (first_row % 32u)) >> vec4(0u, 1u, 2u, 3u)) & vec4(1u);
    let cells = vec4(
        cell_of(high.x, low.x, labels.x),
        cell_of(high.y, low.y, labels.y),
        cell_of(high.z, low.z, labels.z),
        cell_of(high.w, low.w, labels.w),
    );
    return select(vec4(NO_CELL), cells, first_row + vec4(0u, 1u, 2u, 3u) < vec4(batch.rows));
}

fn add(cell: u32, rows: u32) {
    if cell == NO_CELL {
        return;
    }
    let line = cache_line(cell);
    if atomicLoad(&cached_cells[line]) == cell {
        atomicAdd(&cached_counts[line], rows);
    } else {
        atomicAdd(&counts[cell], rows);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first_quad = group.x * THREADS * QUADS_PER_THREAD + thread;

    let sample = cells_of_quad(first_quad);
    for (var row = 0u; row < 4u; row++) {
        atomicStore(&cached_cells[cache_line(sample[row])], sample[row]);
    }
    workgroupBarrier();

    // Rows that repeat the cell before them are counted in a register.
    var run_cell = NO_CELL;
    var run_rows = 0u;
    for (var turn = 0u; turn < QUADS_PER_THREAD; turn++) {
        let cells = cells_of_quad(first_quad + turn * THREADS);
        for (var row = 0u; row < 4u; row++) {
            if cells[row] != run_cell {
                add(run_cell, run_rows);
                run_cell = cells[row];
                run_rows = 0u;
            }
            run_rows++;
        }
    }
    add(run_cell, run_rows);
    workgroupBarrier();

    for (var line = thread; line < CACHE_CELLS; line += THREADS) {
        let rows = atomicLoad(&cached_counts[line]);
        if rows != 0u {
            atomicAdd(&counts[atomicLoad(&cached_cells[line])], rows);
        }
    }
}
