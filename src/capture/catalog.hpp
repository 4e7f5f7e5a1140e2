#pragma once

#include "capture/layout.hpp"

#include <unordered_map>

namespace clarify::capture {

/// The live objects and open commands of a capture, and the rules that tie a record to those before it.
class Catalog {
public:
  /// Throws FormatError if the record breaks a rule. `sizeBytes` is what it costs to keep.
  void admit(const Record& record, std::size_t sizeBytes);

  /// Throws FormatError unless `id` names a live `T`.
  template <class T> const T& get(Id id) const {
    const T* object = std::get_if<T>(&find(id).record);
    if (object == nullptr)
      refuseId();
    return *object;
  }

  bool hasOpenCommand() const;
  std::uint64_t keptBytes() const { return keptBytes_; }

private:
  struct Entry {
    Record record;
    std::size_t sizeBytes = 0;
    std::size_t users = 0; ///< Children and open commands.
    std::vector<Id> uses;  ///< What it is a user of.
  };

  [[noreturn]] static void refuseId();
  const Entry& find(Id id) const;
  void keep(Id id, Entry entry);
  void drop(Id id);

  Ends endsOf(const Transfer& transfer) const;
  /// Each returns the objects that the record uses.
  std::vector<Id> check(const Memory& memory) const;
  std::vector<Id> check(const Launch& launch) const;
  std::vector<Id> check(const Begin& begin) const;
  void check(const End& end) const;

  std::unordered_map<Id, Entry> entries_;
  std::uint64_t keptBytes_ = 0;
};

} // namespace clarify::capture
