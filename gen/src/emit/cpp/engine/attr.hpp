// An attribute of any kind, and how it becomes the struct of its kind and back.
#pragma once

#include "queries.hpp"

namespace attrs {
namespace detail {

/// The values of one parameter. A nested one that was written has the value 1.
using Slot = std::vector<Value>;

inline void read_value(const Value &value, Int &field) { field = value.number; }
inline void read_value(const Value &value, bool &field) { field = value.number != 0; }
inline void read_value(const Value &value, std::string &field) { field = value.text; }
inline void read_value(const Value &value, Float &field) { field.text = value.text; }
inline void read_value(const Value &value, Version &field) { field.text = value.text; }
inline void read_value(const Value &value, Value &field) { field = value; }

inline void read_value(const Value &value, Deferred &field) {
  field = {value.kind == Value::Kind::Int ? std::optional(value.number) : std::nullopt, value.text};
}

template <class T> void read_value(const Value &value, std::optional<T> &field) { read_value(value, field.emplace()); }
template <class T> void read_value(const Value &value, std::vector<T> &field) {
  read_value(value, field.emplace_back());
}

inline void write_field(Int field, Slot &slot) { slot.push_back(Value::integer(field)); }
inline void write_field(bool field, Slot &slot) { slot.resize(field ? 1 : 0, Value::integer(1)); }
inline void write_field(const std::string &field, Slot &slot) { slot.push_back(Value::word(field)); }
inline void write_field(const Float &field, Slot &slot) { write_field(field.text, slot); }
inline void write_field(const Version &field, Slot &slot) { write_field(field.text, slot); }
inline void write_field(const Value &field, Slot &slot) { slot.push_back(field); }

inline void write_field(const Deferred &field, Slot &slot) {
  slot.push_back(field.known ? Value::integer(*field.known) : Value::word(field.later));
}

template <class T> void write_field(const std::optional<T> &field, Slot &slot) {
  if (field) write_field(*field, slot);
}

template <class T> void write_field(const std::vector<T> &field, Slot &slot) {
  for (const T &each : field) write_field(each, slot);
}

struct Slots;

} // namespace detail

/// An attribute with its checked arguments, as they were written.
///
/// It stands in for a `std::variant` of the structs in typed.hpp, which would be too slow to compile.
class Attr {
public:
  /// From one of those structs. Its values are not checked.
  template <class Typed, AttrKind Kind = Typed::attr_kind> Attr(Typed typed) : which(Kind) {
    typed.with_fields([&](const auto &...fields) { (detail::write_field(fields, slots.emplace_back()), ...); });
    for (std::size_t at = 0; at < slots.size(); ++at)
      if (params_of(Kind)[at].type == ArgType::Type)
        for (Value &value : slots[at]) value.kind = Value::Kind::Type;
  }

  /// Which attribute it is.
  AttrKind kind() const { return which; }

  /// Its canonical name.
  std::string_view name() const { return name_of(which); }

  /// Its arguments as the struct `Typed`, if it is of that kind.
  template <class Typed> std::optional<Typed> as() const {
    if (which != Typed::attr_kind) return std::nullopt;
    Typed typed{};
    const detail::Slot *slot = slots.data();
    [[maybe_unused]] auto fill = [&](auto &field) {
      for (const Value &value : *slot++) detail::read_value(value, field);
    };
    typed.with_fields([&](auto &...fields) { (fill(fields), ...); });
    return typed;
  }

  /// The values that were written, in the order of its parameters, with no default filled in.
  std::vector<Value> args() const {
    std::vector<Value> values;
    for (std::size_t at = 0; at < slots.size(); ++at)
      if (!params_of(which)[at].is_nested()) values.insert(values.end(), slots[at].begin(), slots[at].end());
    return values;
  }

  /// Whether two attributes mean the same, once defaults are filled in.
  bool same_as(const Attr &other) const;

  /// Supplies the values of deferred arguments, and checks them. `evaluate` gets the text of each as a
  /// `std::string_view`, and gives a `std::optional<Int>` that is empty for one that is still to come. Merge the result
  /// again, so that constraints see the values.
  template <class L, class Evaluate>
  std::optional<Attr> resolve(const Options &options, Evaluate evaluate, const detail::Given<L> &place,
                              std::vector<Diagnostic<L>> &diagnostics) const;

  /// Whether they were written with the same values.
  bool operator==(const Attr &other) const { return which == other.which && slots == other.slots; }
  bool operator!=(const Attr &other) const { return !(*this == other); }

private:
  friend struct detail::Slots;

  Attr(AttrKind of, std::vector<detail::Slot> values) : which(of), slots(std::move(values)) {}

  AttrKind which;
  /// One for each parameter.
  std::vector<detail::Slot> slots;
};

/// The checks' way to the values of each parameter.
struct detail::Slots {
  static const std::vector<Slot> &of(const Attr &attr) { return attr.slots; }
  static Attr attr(AttrKind kind, std::vector<Slot> slots) { return Attr(kind, std::move(slots)); }
};

} // namespace attrs
