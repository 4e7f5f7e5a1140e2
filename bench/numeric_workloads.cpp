#include "trial.hpp"

#include <array>
#include <complex>
#include <numbers>
#include <numeric>

namespace clarify::bench {
namespace {

void particles(Trial& trial) {
  constexpr int count = 1 << 19, attractorCount = 32;
  constexpr float timeStep = 0.01F;
  constexpr int floatsPerVector = 4, floatsPerParticle = 8;
  auto before = trial.random<float>(count * floatsPerParticle, -1, 1);
  auto attractors = trial.random<float>(attractorCount * floatsPerVector, -1, 1);
  auto in = trial.upload(before), centres = trial.upload(attractors), out = trial.allocate<float>(before.size());
  auto kernel = trial.kernel("advance");
  trial.measure([&] { trial.launch(kernel, {{count}, {128}}, in, out, centres, attractorCount, timeStep); });

  auto after = trial.read(out);
  for (std::size_t i : trial.sample(count)) {
    const float* position = &before[i * floatsPerParticle];
    std::array<double, 3> velocity{position[4], position[5], position[6]};
    for (int a = 0; a < attractorCount; ++a) {
      const float* centre = &attractors[a * floatsPerVector];
      std::array<double, 3> toward{centre[0] - position[0], centre[1] - position[1], centre[2] - position[2]};
      double distance = std::hypot(toward[0], toward[1], toward[2]) + 0.1;
      for (int d = 0; d < 3; ++d)
        velocity[d] += timeStep * toward[d] / (distance * distance * distance);
    }
    for (int d = 0; d < 3; ++d) {
      trial.expect(i, after[i * floatsPerParticle + d], position[d] + timeStep * velocity[d], 1e-4);
      trial.expect(i, after[i * floatsPerParticle + floatsPerVector + d], velocity[d], 1e-4);
    }
  }
}

void jacobi(Trial& trial) {
  constexpr int side = 1024, sweeps = 72;
  auto grid = trial.random<double>(side * side, 0, 1);
  auto start = trial.upload(grid);
  std::array buffers{trial.upload(grid), trial.upload(grid)};
  auto kernel = trial.kernel("relax");
  trial.measure([&] {
    for (int sweep = 0; sweep < sweeps; ++sweep)
      trial.launch(kernel, {{side, side}, {16, 16}}, sweep == 0 ? start : buffers[sweep % 2], buffers[1 - sweep % 2],
                   side);
  });

  auto next = grid;
  for (int sweep = 0; sweep < sweeps; ++sweep, grid.swap(next))
    for (int y = 1; y < side - 1; ++y)
      for (int i = y * side + 1; i < (y + 1) * side - 1; ++i)
        next[i] = 0.25 * (grid[i - 1] + grid[i + 1] + grid[i - side] + grid[i + side]);
  auto result = trial.read(buffers[sweeps % 2]);
  for (std::size_t i : trial.sample(grid.size()))
    trial.expect(i, result[i], grid[i], 1e-12);
}

void columnVariance(Trial& trial) {
  constexpr int rows = 4000, columns = 4000;
  auto table = trial.random<float>(rows * columns, 0, 1);
  auto in = trial.upload(table), out = trial.allocate<float>(columns);
  auto kernel = trial.kernel("column_variance");
  trial.measure([&] { trial.launch(kernel, {{4032}, {64}}, in, out, rows, columns); });

  auto variances = trial.read(out);
  for (std::size_t column : trial.sample(columns, 200)) {
    double sum = 0, squares = 0;
    for (int row = 0; row < rows; ++row) {
      double value = table[row * columns + column];
      sum += value;
      squares += value * value;
    }
    trial.expect(column, variances[column], (squares - sum * sum / rows) / rows, 1e-5);
  }
}

void gemv(Trial& trial, const test::Range& range, int rows) {
  constexpr int columns = 3000, products = 4;
  auto matrix = trial.random<float>(rows * columns, -1, 1), vector = trial.random<float>(columns, -1, 1);
  auto a = trial.upload(matrix), x = trial.upload(vector), y = trial.allocate<float>(rows);
  auto kernel = trial.kernel("gemv");
  trial.measure([&] {
    for (int i = 0; i < products; ++i)
      trial.launch(kernel, range, a, x, y, columns);
  });

  auto result = trial.read(y);
  for (std::size_t row : trial.sample(rows, 200))
    trial.expect(row, result[row], std::inner_product(vector.begin(), vector.end(), &matrix[row * columns], 0.0), 1e-3);
}

void gemvRowPerItem(Trial& trial) { gemv(trial, {{4096}, {64}}, 4096); }
void gemvRowPerGroup(Trial& trial) { gemv(trial, {{4096 * 64}, {64}}, 4096); }

void fft(Trial& trial) {
  constexpr int stages = 21, count = 1 << stages;
  auto signal = trial.random<float>(2 * count, -1, 1);
  auto start = trial.upload(signal);
  std::array buffers{trial.upload(signal), trial.upload(signal)};
  auto kernel = trial.kernel("radix2_stage");
  trial.measure([&] {
    for (int stage = 0; stage < stages; ++stage)
      trial.launch(kernel, {{count / 2}, {256}}, stage == 0 ? start : buffers[stage % 2], buffers[1 - stage % 2],
                   1 << stage);
  });

  auto spectrum = trial.read(buffers[stages % 2]);
  for (std::size_t bin : trial.sample(count, 10)) {
    std::complex<double> sum, phase = 1, turn = std::polar(1.0, -2 * std::numbers::pi * bin / count);
    for (int i = 0; i < count; ++i, phase *= turn)
      sum += std::complex<double>(signal[2 * i], signal[2 * i + 1]) * phase;
    trial.expect(bin, spectrum[2 * bin], sum.real(), 0.05);
    trial.expect(bin, spectrum[2 * bin + 1], sum.imag(), 0.05);
  }
}

void toneCurve(Trial& trial) {
  constexpr int count = 3'000'017; // A prime, so that no local size divides it.
  auto radiance = trial.random<float>(count, 0, 4);
  auto in = trial.upload(radiance), out = trial.allocate<float>(count);
  auto kernel = trial.kernel("tone_curve");
  trial.measure([&] { trial.launch(kernel, {{count}}, in, out, 1.5F); });

  auto encoded = trial.read(out);
  for (std::size_t i : trial.sample(count)) {
    double linear = 1 - std::exp(-1.5 * radiance[i]);
    trial.expect(i, encoded[i], linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055, 1e-4);
  }
}

} // namespace

std::span<const Workload> numericWorkloads() {
  static constexpr Workload workloads[] = {
      {"particles", particles},
      {"jacobi", jacobi},
      {"column_variance", columnVariance},
      {"gemv_row_per_item", gemvRowPerItem},
      {"gemv_row_per_group", gemvRowPerGroup},
      {"fft", fft},
      {"tone_curve", toneCurve},
  };
  return workloads;
}

} // namespace clarify::bench
