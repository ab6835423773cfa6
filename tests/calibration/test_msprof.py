import pytest

from ascendsim.calibration.msprof import Launch, read_launches

BASIC_INFO = """\
Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq,
fused_0_mix_aic,mix,157.6,1,2,0,521,1650,1800,
"""
PIPES = """\
block_id,sub_block_id,aic_cube_time(us),aic_mte2_time(us),aiv_vec_time(us),
0,cube0,90.5,30,NA,
0,vector0,NA,NA,10,
0,vector1,NA,NA,20,
"""
SUMMARY = """\
Op Name,Task Start Time(us),Task Duration(us),Block Num,Input Shapes,aicore_time(us),\
aic_total_cycles,aic_mac_time(us),aiv_time(us),aiv_total_cycles,aiv_vec_time(us)
_Z6squarePf,1700000000.1\t,21.5,1,"8,16;8,16",0.0,0,0.0,20.01,37000,12.5
copy,1700000090.7\t,3.5,0,N/A,N/A,N/A,N/A,N/A,N/A,N/A
mm,1700000100.9\t,41,24,N/A,39,1731600,30,0.0,0,0.0
"""


def summary(tmp_path, data):
    (tmp_path / "op_summary_20250101.csv").write_bytes(data)
    return read_launches(tmp_path)


@pytest.mark.parametrize("stamp", ["", "_20250101120000"])
def test_a_launch_of_msprof_op(tmp_path, stamp):
    folder = tmp_path / "OPPROF_1" / "fused" / "0"
    folder.mkdir(parents=True)
    (folder / f"OpBasicInfo{stamp}.csv").write_text(BASIC_INFO)
    (folder / f"PipeUtilization{stamp}.csv").write_text(PIPES)
    assert read_launches(tmp_path) == [
        Launch(
            name="fused_0_mix_aic",
            block_dim=1,
            duration_us=157.6,
            clock_mhz=1650,
            busy_us={("aic", "M"): 90.5, ("aic", "MTE2"): 30, ("aiv", "V"): 15},
            replayed=True,
        )
    ]


def test_a_summary(tmp_path):
    square, mm = summary(tmp_path, SUMMARY.encode())
    assert (square.duration_us, square.clock_mhz, square.busy_us["aiv", "V"]) == (21.5, 1850, 12.5)
    assert (mm.block_dim, mm.clock_mhz, mm.busy_us["aic", "M"], mm.replayed) == (
        24,
        None,
        30,
        False,
    )
    assert square.is_of("square") and not square.is_of("squar")
    assert mm.is_of("mm") and not mm.is_of("m")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    saved = (SUMMARY.replace("copy", "拷贝") + ",,,,,,,,,,\n\n").replace("\n", "\r\n")
    assert summary(tmp_path, saved.encode(encoding)) == summary(tmp_path, SUMMARY.encode())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "has no column 'Op Name'"),
        (SUMMARY.encode("utf-16"), "saved as UTF-8"),
        (SUMMARY.replace(",", ";").encode(), "with commas"),
        (SUMMARY.replace("21.5", "nan").encode(), r"csv:2: Task Duration\(us\) must be a number"),
        (SUMMARY.replace(",41,", ",-41,").encode(), "csv:4: .* got '-41'"),
        (SUMMARY[: SUMMARY.index("1,24")].encode(), "csv:4: the row has 3 of its 11 cells"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, data, message):
    with pytest.raises(ValueError, match=message):
        summary(tmp_path, data)
