// Kernels that read what they write, which are the hardest to prove free of races.
#include "trial.hpp"

#include <algorithm>

namespace clarify::bench {
namespace {

/// Launches `step` for each pivot below `pivots`, on a fresh copy of the square `matrix`. Gives the result.
template <class T>
std::vector<T> sweep(Trial& trial, const char* step, const std::vector<T>& matrix, int n, int pivots) {
  auto original = trial.upload(matrix), work = trial.allocate<T>(matrix.size());
  auto kernel = trial.kernel(step);
  const auto size = static_cast<std::size_t>(n);
  trial.measure([&] {
    test::check(
        clEnqueueCopyBuffer(trial.queue(), original, work, 0, 0, matrix.size() * sizeof(T), 0, nullptr, nullptr),
        "clEnqueueCopyBuffer");
    for (int pivot = 0; pivot < pivots; ++pivot)
      trial.launch(kernel, {{size, size}, {16, 16}}, work, n, pivot);
  });
  return trial.read(work);
}

void elimination(Trial& trial) {
  constexpr int n = 1024, pivots = 96;
  auto a = trial.random<float>(n * n, -1, 1);
  for (int i = 0; i < n; ++i)
    a[i * n + i] += n;
  auto result = sweep(trial, "eliminate", a, n, pivots);

  for (int pivot = 0; pivot < pivots; ++pivot)
    for (int row = pivot + 1; row < n; ++row)
      for (int column = pivot + 1; column < n; ++column)
        a[row * n + column] -= a[row * n + pivot] * a[pivot * n + column] / a[pivot * n + pivot];
  for (std::size_t i : trial.sample(a.size()))
    trial.expect(i, result[i], a[i], 1e-3);
}

void shortestPaths(Trial& trial) {
  constexpr int n = 512;
  auto distances = trial.random<int>(n * n, 1, 1000);
  auto result = sweep(trial, "relax", distances, n, n);

  for (int via = 0; via < n; ++via)
    for (int from = 0; from < n; ++from)
      for (int to = 0; to < n; ++to)
        distances[from * n + to] =
            std::min(distances[from * n + to], distances[from * n + via] + distances[via * n + to]);
  for (std::size_t i : trial.sample(distances.size()))
    trial.expect(i, result[i], distances[i]);
}

void blockSort(Trial& trial) {
  constexpr int count = 1 << 20, group = 256;
  auto keys = trial.random<cl_uint>(count, 0, 0x1p32);
  auto in = trial.upload(keys), out = trial.allocate<cl_uint>(count);
  auto kernel = trial.kernel("sort");
  trial.measure([&] { trial.launch(kernel, {{count}, {group}}, in, out, test::Local{group * sizeof(cl_uint)}); });

  auto sorted = trial.read(out);
  for (auto block = keys.begin(); block != keys.end(); block += group)
    std::sort(block, block + group);
  for (std::size_t i : trial.sample(count))
    trial.expect(i, sorted[i], keys[i]);
}

} // namespace

std::span<const Workload> inPlaceWorkloads() {
  static constexpr Workload workloads[] = {
      {"elimination", elimination},
      {"shortest_paths", shortestPaths},
      {"block_sort", blockSort},
  };
  return workloads;
}

} // namespace clarify::bench
