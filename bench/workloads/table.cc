// Compiled once for each value of TABLE, so that each unit instantiates containers of its own.
#include "engine.h"

namespace engine
{
template <int> struct Table;
using Key = std::tuple_element_t<TABLE % 3, std::tuple<int, double, long>>;

static const bool added = add_steps<Table<TABLE>, std::string>() && add_steps<Table<TABLE>, Key>();
} // namespace engine
