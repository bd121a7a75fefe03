// The rows of a batch, which are loaded four at a time: a quad.

struct Batch {
    quads: u32,
    // Where each column starts in `columns`.
    scores_at: u32,
    weights_at: u32,
    slices_at: u32,
    // A bit for each row, lowest first.
    labels: array<u32>,
}

// Two views of one buffer.
@group(0) @binding(0) var<storage, read> batch: Batch;
@group(0) @binding(1) var<storage, read> columns: array<vec4<u32>>;

// The high word of a score that only fills a gap. It is a NaN, which no batch holds.
const PADDING = 0xffffffffu;

struct Row {
    // A float32 score has only the high word.
    high: u32,
    low: u32,
    weight_high: u32,
    weight_low: u32,
    label: u32,
    slice: u32,
}

struct Quad {
    high: vec4<u32>,
    low: vec4<u32>,
    weight_high: vec4<u32>,
    weight_low: vec4<u32>,
    labels: vec4<u32>,
    slices: vec4<u32>,
}

fn load_quad(index: u32) -> Quad {
    var quad = Quad();
    if index >= batch.quads {
        quad.high = vec4(PADDING);
        return quad;
    }
    if WIDE {
        let front = columns[batch.scores_at + 2u * index];
        let back = columns[batch.scores_at + 2u * index + 1u];
        quad.high = vec4(front.yw, back.yw);
        quad.low = vec4(front.xz, back.xz);
    } else {
        quad.high = columns[batch.scores_at + index];
    }
    if WEIGHTED {
        let front = columns[batch.weights_at + 2u * index];
        let back = columns[batch.weights_at + 2u * index + 1u];
        // A weight may be -0.0.
        quad.weight_high = vec4(front.yw, back.yw) & vec4(0x7fffffffu);
        quad.weight_low = vec4(front.xz, back.xz);
    }
    if SLICED {
        quad.slices = columns[batch.slices_at + index];
    }
    quad.labels = (vec4(batch.labels[index / 8u] >> (4u * (index % 8u))) >> vec4(0u, 1u, 2u, 3u)) & vec4(1u);
    return quad;
}

fn row_of(quad: Quad, row: u32) -> Row {
    return Row(
        quad.high[row],
        quad.low[row],
        quad.weight_high[row],
        quad.weight_low[row],
        quad.labels[row],
        quad.slices[row],
    );
}
