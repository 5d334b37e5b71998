#!/usr/bin/env python3
"""Counts the kernels of examples.cu with Nsight Compute: one launch each, flushed caches, free-running clocks.

    nvcc -O3 -arch=native scripts/gpu/examples.cu -o examples
    scripts/gpu/count_examples.py ./examples > tests/data/h100-examples.csv
"""
import csv
import subprocess
import sys
import tempfile

CASES = (
    [("add", 1, n, 1) for n in (1 << 10, 1 << 16, 1 << 18, 1000000, 1 << 21, 1 << 22, 12345676, 1 << 24, 1 << 26, 1 << 27)]
    + [("transpose", m, n, 1) for m, n in ((64, 64), (256, 256), (512, 512), (1024, 1024), (1000, 3000), (2048, 2048),
                                           (512, 16384), (4096, 4096), (5001, 3003), (8192, 8192))]
    + [("softmax", m, n, 1) for m, n in ((16, 1024), (128, 4096), (1024, 1024), (1000, 3000), (2048, 2048), (512, 8192),
                                         (16384, 1024), (4096, 4096), (3000, 5000), (8192, 8192))]
    + [("naive_gemm", *shape) for shape in ((256, 256, 256), (512, 512, 512), (64, 64, 4096), (1000, 1000, 1000),
                                            (1024, 1024, 1024), (4096, 4096, 64), (128, 4096, 1024), (4096, 256, 2048),
                                            (2048, 2048, 2048), (4096, 4096, 4096))]
)
METRICS = {
    "registers": "launch__registers_per_thread",
    "measured_cycles": "gpc__cycles_elapsed.max",
    "measured_us": "gpu__time_duration.sum",
    "measured_dram_read_bytes": "dram__bytes_read.sum",
    "measured_dram_write_bytes": "dram__bytes_write.sum",
    "measured_l2_read_sectors": "lts__t_sectors_srcunit_tex_op_read.sum",
    "measured_l2_write_sectors": "lts__t_sectors_srcunit_tex_op_write.sum",
    "measured_instructions": "smsp__inst_executed.sum",
}


def main(program):
    with tempfile.NamedTemporaryFile("r") as log:
        subprocess.run(["ncu", "--clock-control=none", "--cache-control=all", "--csv", "--page=raw", "--print-units=base",
                        f"--log-file={log.name}", "--metrics=" + ",".join(METRICS.values()), program,
                        *(str(word) for case in CASES for word in case)], check=True, stdout=sys.stderr)
        with open(log.name) as lines:
            kernels = list(csv.DictReader(line for line in lines if line.startswith('"')))[1:]  # after the units
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["example", "m", "n", "k", *METRICS])
    for case, kernel in zip(CASES, kernels, strict=True):
        assert case[0] in kernel["Kernel Name"], (case, kernel["Kernel Name"])
        row = {name: round(float(kernel[metric].replace(",", ""))) for name, metric in METRICS.items()}
        row["measured_us"] /= 1000
        table.writerow([*case, *row.values()])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
