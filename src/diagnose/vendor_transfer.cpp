#include "diagnose/vendor_objects.hpp"
#include "runtime/transfer.hpp"

namespace clarify::diagnose {
namespace {

using capture::Place;
using capture::Rows;
using capture::Transfer;

class VendorTransfer {
public:
  VendorTransfer(const VendorQueue& on, const Command& command, const VendorObjects& objects, capture::End& end)
      : on_(on), objects_(objects), end_(end), transfer_(*command.transfer()), ends_(command.ends()),
        host_(command.begin.host.bytes()) {}

  void run() {
    if (transfer_.kind == Transfer::Kind::Map || transfer_.kind == Transfer::Kind::Unmap)
      map();
    else if (transfer_.kind == Transfer::Kind::Fill)
      fill();
    else if (objects_.svm(from_.memory) || objects_.svm(to_.memory))
      enqueue(api_.clEnqueueSVMMemcpy, CL_TRUE, pointerTo(to_), pointerTo(from_), region_[0]);
    else if (transfer_.kind == Transfer::Kind::Copy)
      copy();
    else if (transfer_.kind == Transfer::Kind::Read)
      move(api_.clEnqueueReadBuffer, api_.clEnqueueReadBufferRect, api_.clEnqueueReadImage, *ends_.source, from_, to_);
    else
      move(api_.clEnqueueWriteBuffer, api_.clEnqueueWriteBufferRect, api_.clEnqueueWriteImage, *ends_.destination, to_,
           from_);
    check(api_.clFinish(on_.queue));
    if (!ends_.destination)
      end_.host = capture::Contents::of(host_);
  }

private:
  template <class Function, class... Arguments> void enqueue(Function function, Arguments... arguments) const {
    check(function(on_.queue, arguments..., 0, nullptr, nullptr));
  }

  std::byte* pointerTo(const Place& place) {
    if (place.memory != 0 && !objects_.svm(place.memory))
      throw VendorError{CL_INVALID_VALUE};
    return place.memory != 0 ? objects_.svm(place.memory) + place.origin[0] : host_.data();
  }

  void fill() {
    const std::string& pattern = transfer_.pattern;
    if (objects_.svm(to_.memory))
      enqueue(api_.clEnqueueSVMMemFill, pointerTo(to_), pattern.data(), pattern.size(), region_[0]);
    else if (ends_.destination->image)
      enqueue(api_.clEnqueueFillImage, objects_.handle(to_.memory), pattern.data(), to_.origin.data(), region_);
    else
      enqueue(api_.clEnqueueFillBuffer, objects_.handle(to_.memory), pattern.data(), pattern.size(), to_.origin[0],
              region_[0]);
  }

  void copy() const {
    cl_mem source = objects_.handle(from_.memory);
    cl_mem destination = objects_.handle(to_.memory);
    if (ends_.source->image && ends_.destination->image)
      enqueue(api_.clEnqueueCopyImage, source, destination, from_.origin.data(), to_.origin.data(), region_);
    else if (ends_.source->image)
      enqueue(api_.clEnqueueCopyImageToBuffer, source, destination, from_.origin.data(), region_, to_.origin[0]);
    else if (ends_.destination->image)
      enqueue(api_.clEnqueueCopyBufferToImage, source, destination, from_.origin[0], to_.origin.data(), region_);
    else if (transfer_.rectangular)
      enqueue(api_.clEnqueueCopyBufferRect, source, destination, from_.origin.data(), to_.origin.data(), region_,
              from_.rowPitch, from_.slicePitch, to_.rowPitch, to_.slicePitch);
    else
      enqueue(api_.clEnqueueCopyBuffer, source, destination, from_.origin[0], to_.origin[0], region_[0]);
  }

  /// A read or a write.
  void move(auto plain, auto rectangular, auto image, const capture::Memory& memory, const Place& device,
            const Place& host) {
    cl_mem object = objects_.handle(memory.id);
    if (memory.image)
      return enqueue(image, object, CL_TRUE, device.origin.data(), region_, host.rowPitch, host.slicePitch,
                     host_.data());
    if (!transfer_.rectangular)
      return enqueue(plain, object, CL_TRUE, device.origin[0], region_[0], host_.data());
    // A driver with a bug may miss the rows, so it gets the memory before them too.
    const std::uint64_t start = hostRowsOf(transfer_, ends_)->start;
    host_.insert(host_.begin(), start, std::byte{});
    enqueue(rectangular, object, CL_TRUE, device.origin.data(), host.origin.data(), region_, device.rowPitch,
            device.slicePitch, host.rowPitch, host.slicePitch, host_.data());
    host_.erase(host_.begin(), host_.begin() + static_cast<std::ptrdiff_t>(start));
  }

  void map() {
    const bool reads = transfer_.kind == Transfer::Kind::Map;
    const capture::Memory& memory = reads ? *ends_.source : *ends_.destination;
    const Place& place = reads ? from_ : to_;
    const cl_map_flags flags = reads ? CL_MAP_READ : CL_MAP_WRITE;
    std::size_t rowPitch = 0;
    std::size_t slicePitch = 0;
    void* mapped = objects_.svm(memory.id) ? pointerTo(place) : nullptr;
    if (mapped)
      enqueue(api_.clEnqueueSVMMap, CL_TRUE, flags, mapped, region_[0]);
    else if (memory.image)
      mapped = create(api_.clEnqueueMapImage, on_.queue, objects_.handle(memory.id), CL_TRUE, flags,
                      place.origin.data(), region_, &rowPitch, &slicePitch, 0, nullptr, nullptr);
    else
      mapped = create(api_.clEnqueueMapBuffer, on_.queue, objects_.handle(memory.id), CL_TRUE, flags, place.origin[0],
                      region_[0], 0, nullptr, nullptr);

    Transfer asMapped = transfer_;
    (reads ? asMapped.destination : asMapped.source) = {.rowPitch = rowPitch, .slicePitch = slicePitch};
    const std::optional<Rows> rows = hostRowsOf(asMapped, ends_);
    if (!rows)
      throw VendorError{CL_MAP_FAILURE};
    auto* bytes = static_cast<std::byte*>(mapped);
    if (reads) {
      host_.assign(bytes, bytes + rows->span());
      end_.rowPitch = rowPitch;
      end_.slicePitch = slicePitch;
    } else {
      const Rows recorded = *hostRowsOf(transfer_, ends_);
      runtime::copyBox({bytes, rows->rowPitch, rows->slicePitch},
                       {host_.data(), recorded.rowPitch, recorded.slicePitch},
                       {rows->rowBytes, rows->rows, rows->slices});
    }
    if (objects_.svm(memory.id))
      enqueue(api_.clEnqueueSVMUnmap, mapped);
    else
      enqueue(api_.clEnqueueUnmapMemObject, objects_.handle(memory.id), mapped);
  }

  const VendorQueue& on_;
  const cl_icd_dispatch& api_ = on_.api;
  const VendorObjects& objects_;
  capture::End& end_;
  const Transfer& transfer_;
  const Place& from_ = transfer_.source;
  const Place& to_ = transfer_.destination;
  const std::size_t* region_ = transfer_.region.data();
  capture::Ends ends_;
  std::vector<std::byte> host_;
};

} // namespace

void runTransfer(const VendorQueue& on, const Command& command, const VendorObjects& objects, capture::End& end) {
  VendorTransfer(on, command, objects, end).run();
}

} // namespace clarify::diagnose
