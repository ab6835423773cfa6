"""The calls that the vendor's manual gives for Atlas A2, apart from the C API.

Each is offered, or has its reason in `_not_offered.py`. The API page shows which.
"""

# A family: its functions, macros and types.
FAMILIES = {
    "Vector arithmetic": """
        Abs Add AddDeqRelu AddRelu AddReluCast Adds And Axpy BilinearInterpolation CastDequant Div
        Exp FusedMulAdd LeakyRelu Ln Max Maxs Min Mins Mul MulAddDst MulAddRelu MulCast Muls Not Or
        Reciprocal Relu Rsqrt ShiftLeft ShiftRight Sqrt Sub SubRelu SubReluCast""",
    "Other vector calls": """
        Brcb Cast Compare Compares CreateVecIndex Duplicate Gather Gatherb GatherMask GetCmpMask
        GetMrgSortResult GetReduceRepeatMaxMinSpr GetReduceRepeatSumSpr MrgSort ReduceDataBlock
        ReduceMax ReduceMin ReducePairElem ReduceRepeat ReduceSum ResetMask Select SetCmpMask
        SetDeqScale SetMaskCount SetMaskNorm SetVectorMask Sort32 TransDataTo5HD Transpose""",
    "Copies": "Copy DataCopy DataCopyPad SetPadValue",
    "Cube": """
        Fill Fixpipe LoadData LoadDataWithSparse LoadDataWithTranspose LoadImageToLocal Mmad
        MmadWithSparse SetAippFunctions SetFixPipeConfig SetFixpipeNz2ndFlag SetFixpipePreQuantFlag
        SetFmatrix SetHF32Mode SetHF32TransMode SetLoadDataBoundary SetLoadDataPaddingValue
        SetLoadDataRepeat SetMMColumnMajor SetMMRowMajor""",
    "Syncs": """
        CrossCoreSetFlag CrossCoreWaitFlag DataSyncBarrier IBSet IBWait
        InitDetermineComputeWorkspace NotifyNextBlock PipeBarrier SetFlag SetNextTaskStart SyncAll
        WaitFlag WaitPreBlock WaitPreTaskEnd""",
    "Atomics": """
        DisableDmaAtomic GetStoreAtomicConfig SetAtomicAdd SetAtomicMax SetAtomicMin SetAtomicType
        SetStoreAtomicConfig""",
    "Scalars, registers and caches": """
        Cast CountBitsCntSameAsSignBit CountLeadingZero DataCacheCleanAndInvalid DataCachePreload
        GetBitCount GetCtrlSpr GetICachePreloadStatus GetSaturationFlag GetSFFValue ICachePreLoad
        ReadGmByPassDCache SetCtrlSpr SetSaturationFlag WriteGmByPassDCache""",
    "System": """
        Async GetArchVersion GetBlockIdx GetBlockNum GetDataBlockSizeInBytes GetProgramCounter
        GetSubBlockIdx GetSubBlockNum GetSystemCycle GetSysWorkSpacePtr GetTaskRatio GetTPipePtr
        GetUserWorkspace InitSocState PopStackBuffer SetSysWorkspace""",
    "Debugging": """
        asc_dump asc_dump_gm asc_dump_l1buf asc_dump_ubuf asc_prof_start asc_prof_stop
        asc_time_stamp ascendc_assert assert CheckLocalMemoryIA clock DumpAccChkPoint DumpTensor
        GmAlloc GmFree ICPU_RUN_KF ICPU_SET_TILING_KEY MetricsProfStart MetricsProfStop PRINTF
        printf PrintTimeStamp SetKernelMode TRACE_START TRACE_STOP Trap""",
    "Shapes and layouts": """
        Crd2Idx GetShapeSize is_layout is_tensorTrait Layout MakeCoord MakeLayout MakeShape
        MakeStride MakeTensorTrait ShapeInfo TensorTrait""",
    "Cube groups and custom pools": """
        CreateCubeResGroup CubeResGroupHandle EXTERN_IMPL_BUFPOOL KfcWorkspace""",
    "Tiling, in a kernel": """
        COPY_TILING_WITH_ARRAY COPY_TILING_WITH_STRUCT GET_TILING_DATA GET_TILING_DATA_MEMBER
        GET_TILING_DATA_PTR_WITH_STRUCT GET_TILING_DATA_WITH_STRUCT KERNEL_TASK_TYPE
        KERNEL_TASK_TYPE_DEFAULT REGISTER_NONE_TILING REGISTER_TILING_DEFAULT
        REGISTER_TILING_FOR_TILINGKEY TILING_KEY_IS TILING_KEY_LIST""",
    "Mathematics": """
        Acos Acosh Asin Asinh Atan Atanh Axpy Ceil ClampMax ClampMin Cos Cosh CumSum Digamma Erf
        Erfc Exp Floor Fmod Frac Lgamma Log Log10 Log2 Power Round Sign Sin Sinh Tan Tanh Trunc
        Xor""",
    "Activations": """
        AdjustSoftMaxRes FasterGelu FasterGeluV2 GeGLU Gelu LogSoftMax ReGlu Sigmoid Silu
        SimpleSoftMax SoftMax SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3 SoftmaxGrad
        SoftmaxGradFront SwiGLU Swish""",
    "Norms": """
        BatchNorm DeepNorm GroupNorm LayerNorm LayerNormGrad LayerNormGradBeta Normalize RmsNorm
        WelfordFinalize WelfordUpdate""",
    "Reductions": """
        Mean ReduceAll ReduceAny ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceXorSum
        Sum""",
    "Sorting and selection": """
        Concat DropOut Extract GetSortLen GetSortOffset MrgSort Select Sort TopK""",
    "Quantisation": "AscendAntiQuant AscendDequant AscendQuant",
    "Layout": "Arange Broadcast Fill Pad TransData Transpose UnPad",
    "Matmul configuration": """
        GetBasicConfig GetIBShareNormConfig GetMatmulApiTiling GetMDLConfig GetMMConfig
        GetNormalConfig GetSpecialMDLConfig MatmulCallBackFunc MatmulPolicy REGIST_MATMUL_OBJ""",
    "Collectives": "GetHcclContext Hccl Mc2CcTilingConfig SetHcclContext",
    "Convolution": """
        Conv3D Conv3DBackpropFilter Conv3DBackpropInput Conv3dBpFilterTiling Conv3DBpInputTiling
        Conv3dTiling""",
    "Library tilings": """
        GetBatchNormNDTilingInfo GetConfusionTransposeOnlyTilingInfo GetConfusionTransposeTilingInfo
        GetDeepNormTilingInfo GetGroupNormNDTilingInfo GetLayerNormGradBetaNDTilingInfo
        GetLayerNormGradNDTilingInfo GetLayerNormNDTilingInfo GetRmsNormTilingInfo
        GetTransposeTilingInfo IsBasicBlockInSoftMax LogSoftMaxTilingFunc PadTilingFunc
        SoftMaxFlashTilingFunc SoftMaxFlashV2TilingFunc SoftMaxFlashV3TilingFunc
        SoftMaxGradTilingFunc SoftMaxTilingFunc TopKTilingFunc UnPadTilingFunc""",
    "Scratch sizes": """
        GetAcoshMaxMinTmpSize GetAcoshTmpBufferFactorSize GetAcosMaxMinTmpSize
        GetAcosTmpBufferFactorSize GetArangeMaxMinTmpSize GetArithProgressionMaxMinTmpSize
        GetAscendAntiQuantMaxMinTmpSize GetAscendAntiQuantMaxTmpSize GetAscendAntiQuantMinTmpSize
        GetAscendAntiQuantTmpBufferFactorSize GetAscendDequantMaxMinTmpSize
        GetAscendDequantTmpBufferFactorSize GetAscendQuantMaxMinTmpSize
        GetAscendQuantTmpBufferFactorSize GetAsinhMaxMinTmpSize GetAsinhTmpBufferFactorSize
        GetAsinMaxMinTmpSize GetAsinTmpBufferFactorSize GetAtanhMaxMinTmpSize
        GetAtanhTmpBufferFactorSize GetAtanMaxMinTmpSize GetAtanTmpBufferFactorSize
        GetAxpyMaxMinTmpSize GetAxpyTmpBufferFactorSize GetBatchNormMaxMinTmpSize
        GetBroadCastMaxMinTmpSize GetCeilMaxMinTmpSize GetCeilTmpBufferFactorSize
        GetClampMaxMinTmpSize GetClampTmpBufferFactorSize GetConcatTmpSize
        GetConfusionTransposeMaxMinTmpSize GetCoshMaxMinTmpSize GetCoshTmpBufferFactorSize
        GetCosMaxMinTmpSize GetCosTmpBufferFactorSize GetCumSumMaxMinTmpSize
        GetDeepNormMaxMinTmpSize GetDigammaMaxMinTmpSize GetDigammaTmpBufferFactorSize
        GetDropOutMaxMinTmpSize GetDropOutMaxTmpSize GetDropOutMinTmpSize GetErfcMaxMinTmpSize
        GetErfcTmpBufferFactorSize GetErfMaxMinTmpSize GetErfTmpBufferFactorSize GetExpMaxMinTmpSize
        GetExpTmpBufferFactorSize GetFloorMaxMinTmpSize GetFloorTmpBufferFactorSize
        GetFmodMaxMinTmpSize GetFmodTmpBufferFactorSize GetFracMaxMinTmpSize
        GetFracTmpBufferFactorSize GetGeGLUMaxMinTmpSize GetGeGLUTmpBufferFactorSize
        GetGeluMaxMinTmpSize GetGeluMaxTmpSize GetGeluMinTmpSize GetGroupNormMaxMinTmpSize
        GetLayerNormGradBetaMaxMinTmpSize GetLayerNormGradMaxMinTmpSize GetLayerNormMaxMinTmpSize
        GetLgammaMaxMinTmpSize GetLgammaTmpBufferFactorSize GetLog10MaxMinTmpSize
        GetLog10TmpBufferFactorSize GetLog2MaxMinTmpSize GetLog2TmpBufferFactorSize
        GetLogMaxMinTmpSize GetLogSoftMaxMaxTmpSize GetLogSoftMaxMinTmpSize
        GetLogTmpBufferFactorSize GetMeanMaxMinTmpSize GetMeanTmpBufferFactorSize
        GetNormalizeMaxMinTmpSize GetPadMaxMinTmpSize GetPowerMaxMinTmpSize
        GetPowerTmpBufferFactorSize GetReduceAllMaxMinTmpSize GetReduceAnyMaxMinTmpSize
        GetReduceMaxMaxMinTmpSize GetReduceMeanMaxMinTmpSize GetReduceMinMaxMinTmpSize
        GetReduceProdMaxMinTmpSize GetReduceSumMaxMinTmpSize GetReduceXorSumMaxMinTmpSize
        GetReGluMaxMinTmpSize GetRmsNormMaxMinTmpSize GetRoundMaxMinTmpSize
        GetRoundTmpBufferFactorSize GetSelectMaxMinTmpSize GetSelectMaxTmpSize GetSelectMinTmpSize
        GetSelectWithBytesMaskMaxMinTmpSize GetSelectWithBytesMaskMaxTmpSize
        GetSelectWithBytesMaskMinTmpSize GetSigmoidMaxMinTmpSize GetSignMaxMinTmpSize
        GetSignTmpBufferFactorSize GetSiluTmpSize GetSinhMaxMinTmpSize GetSinhTmpBufferFactorSize
        GetSinMaxMinTmpSize GetSinTmpBufferFactorSize GetSoftMaxFlashMaxTmpSize
        GetSoftMaxFlashMinTmpSize GetSoftMaxFlashV2MaxTmpSize GetSoftMaxFlashV2MinTmpSize
        GetSoftMaxFlashV3MaxMinTmpSize GetSoftMaxGradMaxTmpSize GetSoftMaxGradMinTmpSize
        GetSoftMaxMaxTmpSize GetSoftMaxMinTmpSize GetSortMaxMinTmpSize GetSortTmpSize
        GetSumMaxMinTmpSize GetSwiGLUMaxMinTmpSize GetSwiGLUTmpBufferFactorSize GetSwishTmpSize
        GetTanhMaxMinTmpSize GetTanhTmpBufferFactorSize GetTanMaxMinTmpSize
        GetTanTmpBufferFactorSize GetTopKMaxMinTmpSize GetTransDataMaxMinTmpSize
        GetTransposeMaxMinTmpSize GetTruncMaxMinTmpSize GetTruncTmpBufferFactorSize
        GetUnPadMaxMinTmpSize GetWelfordFinalizeMaxMinTmpSize GetWelfordUpdateMaxMinTmpSize
        GetXorMaxMinTmpSize GetXorTmpBufferFactorSize BatchMatmulGetTmpBufSize
        BatchMatmulGetTmpBufSizeV2 MatmulGetTmpBufSize MatmulGetTmpBufSizeV2
        MultiCoreMatmulGetTmpBufSize MultiCoreMatmulGetTmpBufSizeV2""",
    "Operator definitions": """
        DEVICE_IMPL_OP_OPTILING OP_ADD OpAICoreConfig OpAICoreDef OpAICPUDef OpAttrDef OpDef
        OpHostCPUDef OpMC2Def OpParamDef REGISTER_OP_AICORE_CONFIG""",
    "Tiling, on the host": """
        ASC_CPU_LOG_DEBUG ASC_CPU_LOG_ERROR ASC_CPU_LOG_INFO ASC_CPU_LOG_WARNING
        ASCENDC_TPL_ARGS_DECL ASCENDC_TPL_SEL ASCENDC_TPL_SEL_PARAM BEGIN_TILING_DATA_DEF
        ContextBuilder GET_TPL_TILING_KEY OpTilingRegistry PlatformAscendCManager
        REGISTER_TILING_DATA_CLASS""",
    "Compiling at run time": """
        aclrtcAddNameExpr aclrtcCompileProg aclrtcCreateProg aclrtcDestroyProg aclrtcGetBinData
        aclrtcGetBinDataSize aclrtcGetCompileLog aclrtcGetCompileLogSize aclrtcGetLoweredName
        SK_BIND""",
    "`AscendC::Std`": """
        add_const add_cv add_lvalue_reference add_pointer add_rvalue_reference add_volatile
        conditional enable_if get integer_sequence integral_constant is_array is_base_of is_const
        is_convertible is_floating_point is_integral is_pointer is_reference is_same is_void
        make_tuple max min remove_const remove_cv remove_pointer remove_reference remove_volatile
        tuple""",
}

# A class: its methods.
METHODS = {
    "GlobalTensor": """
        GetPhyAddr GetShapeInfo GetSize GetValue SetGlobalBuffer SetL2CacheHint SetShapeInfo
        SetValue""",
    "LocalTensor": """
        GetLength GetPhyAddr GetPosition GetShapeInfo GetSize GetUserTag GetValue Print
        ReinterpretCast SetAddrWithOffset SetBufferLen SetShapeInfo SetSize SetUserTag SetValue
        ToFile""",
    "TPipe": """
        AllocEventID Destroy DestroyWithoutPipeAll FetchEventID GetBaseAddr Init InitBuffer
        InitBufPool InitSpmBuffer ReadSpmBuffer ReleaseEventID Reset WriteSpmBuffer""",
    "TQue": """
        AllocTensor DeQue EnQue FreeTensor GetTensorCountInQue HasIdleBuffer HasTensorInQue
        VacantInQue""",
    "TQueBind": """
        AllocTensor DeQue EnQue FreeAllEvent FreeTensor GetTensorCountInQue HasIdleBuffer
        HasTensorInQue InitBufHandle InitStartBufHandle VacantInQue""",
    "TBuf": "Get GetWithOffset",
    "TBufPool": "InitBuffer InitBufPool Reset",
    "TQueSync": "SetFlag WaitFlag",
    "LocalMemAllocator": "Alloc GetCurAddr",
    "GroupBarrier": "Arrive GetWorkspaceLen Wait",
    "TensorDesc": "GetDataObj GetDataPtr GetDim GetIndex GetShape SetShapeAddr",
    "PlatformAscendC": """
        CalcTschNumBlocks GetCoreMemBw GetCoreMemSize GetCoreNum GetCoreNumAic GetCoreNumAiv
        GetCoreNumVector GetCurNpuArch GetLibApiWorkSpaceSize GetResCubeGroupWorkSpaceSize
        GetResGroupBarrierWorkSpaceSize GetSocVersion ReserveLocalMemory""",
    "ListTensorDesc": "GetDataPtr GetDesc GetSize Init",
    "MatmulImpl": "SetBatchNum",
    "Matmul": """
        AsyncGetTensorC ClearBias DisableBias End GetBatchC GetBatchTensorC GetOffsetC
        GetSubBlockIdx GetTensorC Init Iterate IterateAll IterateBatch IterateNBatch
        SetBias SetHF32 SetOrgShape SetQuantScalar SetQuantVector SetSelfDefineData SetSingleShape
        SetSparseIndex SetSubBlockIdx SetTail SetTensorA SetTensorB SetUserDefInfo SetWorkspace
        WaitGetTensorC WaitIterateAll WaitIterateBatch""",
    "MatmulApiTiling": """
        EnableBias EnableL1BankConflictOptimise GetBaseK GetBaseM GetBaseN GetTiling SetALayout
        SetAType SetBatchInfoForNormal SetBatchNum SetBias SetBiasType SetBLayout SetBType
        SetBufferSpace SetCLayout SetCType SetDequantType SetDoubleBuffer SetFixSplit
        SetMatmulConfigParams SetOrgShape SetShape SetSparse SetSplitRange SetTraverse""",
    "MultiCoreMatmulTiling": """
        EnableMultiCoreSplitK GetCoreNum GetSingleShape SetAlignSplit SetDim SetSingleRange
        SetSingleShape SetSplitK""",
    "BatchMatmulTiling": "GetCoreNum",
}
