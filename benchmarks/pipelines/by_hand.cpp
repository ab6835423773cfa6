// y = |x| + x, double-buffered with flags that are behind macros and a wrapper function.
#define SET_FLAG(from, to, id) SetFlag<HardEvent::from##_##to>(id)
#define WAIT_FLAG(from, to, id) WaitFlag<HardEvent::from##_##to>(id)

constexpr int TILE = 2048, TILES = 8;

template <HardEvent EVENT>
__aicore__ inline void HandOver(int id) {
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}

__aicore__ inline void Load(LocalTensor<half> tile, GlobalTensor<half> from) {
    DataCopy(tile, from, TILE);
}

__global__ __vector__ void pipeline(__gm__ half* x, __gm__ half* y) {
    GlobalTensor<half> input, output;
    input.SetGlobalBuffer(x);
    output.SetGlobalBuffer(y);
    LocalTensor<half> tiles(TPosition::VECCALC, 0, 2 * TILE);
    LocalTensor<half> sums(TPosition::VECCALC, 4 * TILE, 2 * TILE);
    for (int side = 0; side < 2; ++side) {
        SET_FLAG(V, MTE2, side);
        SET_FLAG(MTE3, V, side);
    }
    for (int i = 0, side = 0; i < TILES; ++i, side = i % 2) {
        WAIT_FLAG(V, MTE2, side);
        Load(tiles[side * TILE], input[i * TILE]);
        HandOver<HardEvent::MTE2_V>(side);
        WAIT_FLAG(MTE3, V, side);
        Abs(sums[side * TILE], tiles[side * TILE], TILE);
        Add(sums[side * TILE], sums[side * TILE], tiles[side * TILE], TILE);
        SET_FLAG(V, MTE2, side);
        HandOver<HardEvent::V_MTE3>(side);
        DataCopy(output[i * TILE], sums[side * TILE], TILE);
        SET_FLAG(MTE3, V, side);
    }
    for (int side = 0; side < 2; ++side) {
        WAIT_FLAG(V, MTE2, side);
        WAIT_FLAG(MTE3, V, side);
    }
}
