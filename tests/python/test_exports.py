"""Runs the Triton export on numbers, in Triton's interpreter, which needs no GPU and has no bf16."""

import importlib.util
import os
import subprocess
import sys

import pytest
import tilesim

os.environ["TRITON_INTERPRET"] = "1"
torch = pytest.importorskip("torch")
pytest.importorskip("triton")
pytestmark = pytest.mark.filterwarnings("ignore:::triton.runtime.interpreter")


def load(**what):
    tilesim.tune(machine="h100", engine="native", export="triton", output="kernels.py", **what)
    spec = importlib.util.spec_from_file_location("kernels", "kernels.py")
    module = sys.modules["kernels"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    torch.manual_seed(1)
    return module


def half(*shape):
    return torch.randn(shape).half()


def assert_near(got, right):
    torch.testing.assert_close(got.double(), right.double(), rtol=1e-2, atol=3e-2)


def test_every_variant_passes_its_self_test(source, capsys):
    with pytest.warns(tilesim.TilesimWarning, match="pads d"):
        kernels = load(workload=source / "tests/data/exported-variants.csv")
    assert kernels.self_test("cpu")
    assert capsys.readouterr().out.count(": right") == 18


@pytest.mark.parametrize("reading", [
    "from kernels import configs",
    "exec(open('kernels.py').read())",
    "exec(compile(open('kernels.py').read(), 'kernels.py', 'exec'))",
    "exec(open('kernels.py').read(), {}, names := {}); configs = names['configs']",
])
def test_configs_are_read_as_from_release_1_0(reading):
    """Its file needed nothing but triton.Config, and ran nothing."""
    kernels = load(gemm=(64, 64, 64), dtype="fp16", top=1)
    open("triton.py", "w").write("def Config(kwargs, num_warps, num_stages): return kwargs")
    open("script.py", "w").write(f"{reading}\nprint(configs)")
    printed = subprocess.check_output([sys.executable, "-S", "script.py"], text=True)  # without site-packages
    assert printed == f"{[config.kwargs for config in kernels.configs]}\n"


def test_the_compiler_accepts_every_name_that_a_kernel_uses(monkeypatch):
    """The interpreter does not look. The compiler does when it works out a kernel's key."""
    open("both.csv", "w").write('gemm,attention\n64x64x64,\n,"heads=1,q=64,d=32"\n')
    load(workload="both.csv", dtype="fp16")
    open("torch.py", "w").close()  # the real one is slow to load
    monkeypatch.delenv("TRITON_INTERPRET")
    script = ("import kernels, triton; kernels.prepare(); values = vars(kernels).values(); "
              "print(len([f.cache_key for f in values if isinstance(f, triton.JITFunction)]))")
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "12\n"


def test_the_self_test_finds_a_wrong_kernel():
    load(gemm=(40, 48, 100), dtype="fp16", top=1)
    text = open("kernels.py").read()
    open("wrong.py", "w").write(text.replace("k < K - start", "k < K - 1 - start"))
    run = subprocess.run([sys.executable, "wrong.py", "cpu"], capture_output=True, text=True)
    assert (run.returncode, "0: WRONG" in run.stdout) == (1, True)


@pytest.mark.parametrize("fix", [{"copy": "tma", "persistent": 2}, {"split_k": 3, "reduction": "workspace"}])
def test_other_sizes_and_strides_stay_inside_their_matrices(fix):
    kernels = load(gemm=(128, 128, 256), dtype="fp16", layout="nt", fix=fix)
    for m, n, k in [(1, 1, 1), (130, 72, 40), (5, 67, 131), (3, 8, 0), (0, 8, 8)]:
        a, b, around = half(m, k + 8)[:, :k], half(n, k).T, torch.full((m + 2, n + 16), 7.0).half()
        right = around.clone()
        right[1:-1, 8:-8] = a.double() @ b.double()
        kernels.matmul(a, b, out=around[1:-1, 8:-8])
        assert_near(around, right)
    a, b = half(2, 24, 16).mT, half(24, 32).expand(2, 24, 32)
    assert_near(kernels.matmul(a, b), a.double() @ b.double())


def test_a_call_takes_the_nearest_shape_of_its_type():
    open("two.csv", "w").write("m,n,k\n16,4096,4096\n4096,4096,4096\n")
    kernels = load(workload="two.csv", dtype="fp16")
    kernels.prepare()
    thin, square = kernels.GEMMS
    assert kernels.nearest_gemm(thin._replace(m=100)) == thin
    assert kernels.nearest_gemm(thin._replace(m=1000)) == square
    with pytest.raises(ValueError, match="no product of fp32 by fp32"):
        kernels.matmul(torch.ones(4, 4), torch.ones(4, 4))
    with pytest.raises(ValueError, match="A has 5 columns, and B has 4 rows"):
        kernels.matmul(half(4, 5), half(4, 4))
    x, weight = half(2, 3, 16), half(16, 16)
    assert_near(kernels.matmul(x, weight.T), x.double() @ weight.double().T)
    with pytest.raises(ValueError, match="memory of an input"):
        kernels.matmul(x, weight, out=x)


def test_groups_are_given_at_run_time():
    kernels = load(gemm=(100, 64, 64), groups="60:40", dtype="fp16")
    a, b, rows = half(90, 32), half(5, 32, 48), [0, 1, 70, 0, 19]
    assert_near(kernels.matmul(a, b, groups=rows),
                torch.cat([x.double() @ y.double() for x, y in zip(a.split(rows), b)]))
    with pytest.raises(ValueError, match="do not add up"):
        kernels.matmul(a, b, groups=[1, 1, 1, 1, 1])


@pytest.mark.parametrize("queries,keys,window", [(1, 5, 0), (37, 37, 0), (20, 150, 33), (3, 300, 1)])
def test_a_decoding_schedule_is_right_at_other_lengths(queries, keys, window):
    kernels = load(attention="heads=4,kv_heads=1,q=1,kv=2048,d=32", dtype="fp16", top=1)
    assert next(iter(kernels.ATTENTIONS.values()))[0].split_k > 1
    q, k, v = (half(1, length, heads, 32).transpose(1, 2)
               for length, heads in [(queries, 3), (keys, 1), (keys, 1)])
    behind = torch.arange(keys - queries, keys)[:, None] - torch.arange(keys)
    scores = (q.double() @ k.double().mT / 32**0.5).masked_fill((behind < 0) | (behind >= (window or keys)),
                                                                -torch.inf)
    schedule = next(iter(kernels.ATTENTIONS.values()))[0]._replace(split_k=3)
    assert_near(kernels.attention(q, k, v, causal=True, window=window, schedule=schedule),
                scores.softmax(-1) @ v.double())


def test_types_never_depend_on_sizes():
    open("mixed.csv", "w").write("m,n,k,dtype,out_dtype,layout\n4096,64,64,fp32,,nn\n64,64,64,tf32,,nt\n"
                                 "512,64,64,fp16,fp32,nn\n64,64,64,fp16,,nn\n")
    kernels = load(workload="mixed.csv")
    kernels.prepare()
    assert kernels.nearest_gemm(kernels.Gemm(64, 64, 64, "fp32", "", "nt")).dtype == "fp32"
    assert [kernels.matmul(half(m, 16), half(16, 16)).dtype for m in (8, 500)] == [torch.float16] * 2


def test_another_c_than_was_tuned_for_does_without_tma():
    kernels = load(gemm=(4096, 4096, 4096), dtype="fp16", top=1)
    (tuned,) = kernels.GEMMS
    calls = [tuned, tuned._replace(beta=True), tuned._replace(out_dtype="fp32")]
    assert [kernels.choose_schedule(call, tuned).copy for call in calls] == ["tma", "threads", "threads"]


def test_configs_are_tuned_for_a_kernel_without_a_split():
    kernels = load(gemm=(64, 64, 65536), dtype="fp16")
    assert next(iter(kernels.GEMMS.values()))[0].split_k > 1
    assert kernels.configs[0].kwargs == {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 32, "BLOCK_SIZE_K": 128,
                                         "GROUP_SIZE_M": 8}
