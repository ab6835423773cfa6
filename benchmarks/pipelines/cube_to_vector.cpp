// The cube core squares 16 x 16 matrices into a slot at the end of y; a vector core takes them on.
constexpr int SIZE = 16 * 16, TILES = 6, FULL = 0, FREE = 1;

__aicore__ inline void Square(GlobalTensor<half> input, GlobalTensor<half> slot) {
    LocalTensor<half> staged(TPosition::A1, 0, SIZE);
    LocalTensor<half> left(TPosition::A2, 0, SIZE), right(TPosition::B2, 0, SIZE);
    LocalTensor<float> product(TPosition::CO1, 0, SIZE);
    FixpipeParamsV220 narrowing(16, 16, 16, 16, false);
    narrowing.quantPre = QuantMode_t::F322F16;
    SetFlag<HardEvent::FIX_MTE2>(0);
    for (int i = 0; i < TILES; ++i) {
        WaitFlag<HardEvent::FIX_MTE2>(0);
        DataCopy(staged, input[i * SIZE], SIZE);
        SetFlag<HardEvent::MTE2_MTE1>(0);
        WaitFlag<HardEvent::MTE2_MTE1>(0);
        LoadData(left, staged, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        LoadData(right, staged, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        SetFlag<HardEvent::MTE1_M>(0);
        WaitFlag<HardEvent::MTE1_M>(0);
        Mmad(product, left, right, MmadParams(16, 16, 16, 0, false, true));
        SetFlag<HardEvent::M_FIX>(0);
        WaitFlag<HardEvent::M_FIX>(0);
        CrossCoreWaitFlag(FREE);
        Fixpipe(slot, product, narrowing);
        CrossCoreSetFlag<2, PIPE_FIX>(FULL);
        SetFlag<HardEvent::FIX_MTE2>(0);
    }
    WaitFlag<HardEvent::FIX_MTE2>(0);
    CrossCoreWaitFlag(FREE);
}

__aicore__ inline void Forward(GlobalTensor<half> slot, GlobalTensor<half> output) {
    LocalTensor<half> tiles(TPosition::VECCALC, 0, TILES * SIZE);
    CrossCoreSetFlag<2, PIPE_MTE2>(FREE);
    for (int i = 0; i < TILES; ++i) {
        CrossCoreWaitFlag(FULL);
        DataCopy(tiles[i * SIZE], slot, SIZE);
        CrossCoreSetFlag<2, PIPE_MTE2>(FREE);
        set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
        wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
        DataCopy(output[i * SIZE], tiles[i * SIZE], SIZE);
    }
}

__global__ __mix__(1, 1) void pipeline(__gm__ half* x, __gm__ half* y) {
    GlobalTensor<half> input, output;
    input.SetGlobalBuffer(x);
    output.SetGlobalBuffer(y);
    if ASCEND_IS_AIC {
        Square(input, output[TILES * SIZE]);
    } else {
        Forward(output[TILES * SIZE], output);
    }
}
