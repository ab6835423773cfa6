/* The stages of a gate, one tile at a time.
 *
 * This comment is long, so that
 * the page's excerpt
 * begins inside it. */
inline __aicore__ void Load(const LocalTensor<float>& tile, const GlobalTensor<float>& from) {
    DataCopy(tile, from, TILE);
}

inline __aicore__ void Gate(const LocalTensor<float>& y, const LocalTensor<float>& x,
                            const LocalTensor<float>& gate, const LocalTensor<uint8_t>& scratch) {
    Sigmoid(y, gate, scratch, TILE);
    PipeBarrier<PIPE_V>();
    Mul(y,         // the product
        y,         // of the sigmoid :)
        x,         // and the input,
        64,        // with a full mask,
        32,        // in this many repeats,
        {1, 1, 1,  // which are
         8, 8, 8}  // dense
    );
}
