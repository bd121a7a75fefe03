// What every stage starts with.
//
// Scores and weights are only ever bits: shaders may flush subnormals and assume that there is no infinity.
// Every loop is short, because some drivers end a long one without a word.
// No vector is written at a varying index, which the older compiler of DX12 refuses.

// Whether a score takes two words, and whether a row has a weight and a slice.
override WIDE: bool;
override WEIGHTED: bool;
override SLICED: bool;

const THREADS = 256u;

// A cell has a number of rows, and with weights then their sum as 96 bits, lowest word first.
fn words_per_cell() -> u32 {
    return select(1u, 4u, WEIGHTED);
}
