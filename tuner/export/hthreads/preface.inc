 *
 * THIS CODE HAS NOT MET THE VENDOR'S COMPILER, and has never run on a DSP. tilesim's tests compile files like
 * it against a stand-in for hthreads on an ordinary host, and check the product there.
 *
 * Compile it twice: as it is for the DSP, and with -DTILESIM_HOST for the host. Then call tilesim_gemm, at
 * the end of the file. The schedule is in tilesim_kernel; what comes before that are its helpers.
 *
 * Check these first on a real chip:
 *   - v[i] reaches a lane of a vector, in transposes and dot products.
 *   - Every core calls dma_broadcast, and a cluster's first thread runs on its core 0.
 *   - The stack and the runtime leave enough of SM and AM for the buffers.
 *
 * It will be slower than tilesim's figure, which is for software-pipelined micro-kernels, a best mix of them
 * at the edges, and transposes by strided stores. Where the schedule says segment, each core here fetches its
 * own tile. */
