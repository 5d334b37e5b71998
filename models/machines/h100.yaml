version: 1
name: h100
family: sm
description: "NVIDIA H100 SXM, 80 GB (Hopper, sm_90)"
validation: "Checked against counted runs of 270 schedules in bf16 and fp32; other types, batches and convolutions are not checked."

clock_mhz: {value: 1980, origin: spec, source: "the device's attributes"}
cores: {value: 132, origin: spec, source: "the device's attributes"}
launch_us: {value: 2.5, origin: assumed, source: "a queued launch"}
startup_cycles: {value: 4460, origin: measured, source: "an empty kernel under Nsight Compute"}
error_percent: {value: 6, origin: measured, source: "mean error on shapes that were not fitted to"}
clock.matrix_fraction: {value: 0.917, origin: measured, source: "cycles over time of the counted runs"}
clock.droop_fraction: {value: 0.163, origin: measured, source: "cycles over time of the counted runs"}

# What an SM holds
warp.threads: {value: 32, origin: spec}
schedulers: {value: 4, origin: spec}
resident.warps: {value: 64, origin: spec}
resident.blocks: {value: 32, origin: spec}
block.threads: {value: 1024, origin: spec}
registers.count: {value: 65536, origin: spec}
registers.thread: {value: 255, origin: spec}
registers.unit: {value: 256, origin: spec, source: "cuda_occupancy.h"}
shared.bytes: {value: 233472, origin: spec}
shared.unit_bytes: {value: 128, origin: spec, source: "cuda_occupancy.h"}
shared.reserved_bytes: {value: 1024, origin: spec}

# What it can do
vector.fp64.fmas_per_cycle: {value: 64, origin: assumed, source: "half of fp32"}
vector.fp32.fmas_per_cycle: {value: 128, origin: spec}
matrix.fp64.fmas_per_cycle: {value: 128, origin: assumed, source: "twice the vector units"}
matrix.tf32.fmas_per_cycle: {value: 1024, origin: assumed, source: "half of bf16"}
matrix.fp16.fmas_per_cycle: {value: 2048, origin: spec}
matrix.bf16.fmas_per_cycle: {value: 2048, origin: spec}
matrix.int8.fmas_per_cycle: {value: 4096, origin: assumed, source: "twice bf16"}
matrix.mma_fraction: {value: 0.62, origin: assumed}
has.wgmma: {value: 1, origin: spec}
has.cp_async: {value: 1, origin: spec}
has.tma: {value: 1, origin: spec}
cluster.blocks: {value: 8, origin: spec}

# Timing inside an SM
issue.cycles: {value: 1, origin: spec}
issue.alu_cycles: {value: 2.5, origin: assumed}
issue.fma_slots: {value: 1.2, origin: assumed}
issue.load_slots: {value: 0.5, origin: assumed}
matrix.latency_cycles: {value: 25, origin: assumed}
matrix.queue_cycles: {value: 100, origin: assumed}
shared.bytes_per_cycle: {value: 122, origin: assumed}
shared.latency_cycles: {value: 30, origin: measured, source: "mt4g"}
l1.line_cycles: {value: 1, origin: measured, source: "Nsight Compute's count of wavefronts"}
l1.cp_async_cycles: {value: 6, origin: assumed}
barrier_cycles: {value: 20, origin: assumed}
block.dispatch_cycles: {value: 600, origin: assumed}
icache.cold_cycles: {value: 2, origin: assumed}
compiler.loads_in_flight: {value: 4.5, origin: measured, source: "the machine code of the simt kernels"}
compiler.sunk_loads_in_flight: {value: 1.8, origin: measured, source: "the machine code of the simt kernels"}

# Copies
cp_async.latency_cycles: {value: 100, origin: assumed}
tma.latency_cycles: {value: 350, origin: assumed}
cluster.latency_cycles: {value: 170, origin: assumed}
cluster.launch_cycles: {value: 2400, origin: assumed}

# Memory
drift: {value: 0.5, origin: assumed}
disorder: {value: 0.8, origin: assumed}
port.bytes_per_cycle: {value: 64, origin: assumed}
port.store_bytes_per_cycle: {value: 32, origin: assumed}
l2.bytes: {value: 52428800, origin: spec, source: "the device's attributes"}
l2.usable_fraction: {value: 0.6, origin: assumed}
l2.sector_bytes: {value: 32, origin: spec}
l2.gb_per_s: {value: 7818, origin: measured, source: "reading 8 MiB over and over"}
l2.write_gb_per_s: {value: 3000, origin: assumed}
l2.atomic_gb_per_s: {value: 2000, origin: assumed}
l2.merge_fraction: {value: 0.3, origin: assumed}
l2.latency_ns: {value: 330, origin: assumed}
dram.latency_ns: {value: 202, origin: measured, source: "a chain of loads: 689 cycles against 289"}
dram.gb_per_s: {value: 3090, origin: measured, source: "reading 2 GiB"}
dram.write_cost: {value: 1.1, origin: assumed}
