// A query engine in template-heavy C++, built at -O2 without frame pointers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace engine
{
struct Context {
	uint64_t state = 1, sum = 0;
	uint64_t next()
	{
		return (state = state * 6364136223846793005u + 1442695040888963407u) >> 33;
	}
};

struct Stage {
	virtual ~Stage() = default;
	virtual void run(Context &) = 0;
	std::vector<std::function<void(Context &)>> inputs;
};

template <class Tag, class Key> struct Row {
	Key key;
	std::variant<long, double, std::string> value;
	bool operator<(const Row &other) const
	{
		return std::tie(key, value) < std::tie(other.key, other.value);
	}
};

template <class Key> Key make_key(Context &c)
{
	if constexpr (std::is_same_v<Key, std::string>)
		return "customer/region/" + std::to_string(c.next() % 90);
	else
		return Key(c.next() % 90);
}

struct Weigh {
	size_t operator()(const std::string &s) const
	{
		return std::hash<std::string>()(s);
	}
	template <class T> size_t operator()(T number) const
	{
		return size_t(number);
	}
};

template <class R> std::vector<R> scan(Context &c, size_t count)
{
	std::vector<R> rows;
	std::generate_n(std::back_inserter(rows), count, [&] {
		R row{ make_key<decltype(R::key)>(c), long(c.next()) };

		if (c.next() % 3 == 0)
			row.value = make_key<std::string>(c);
		return row;
	});
	return rows;
}

struct Sort {
	template <class R> static size_t apply(std::vector<R> rows)
	{
		std::sort(rows.begin(), rows.end());
		return std::visit(Weigh(), rows.front().value);
	}
};

struct Group {
	template <class R> static size_t apply(std::vector<R> rows)
	{
		std::map<decltype(R::key), std::vector<R>> groups;
		for (auto &row : rows)
			groups[row.key].push_back(row);
		std::ostringstream text;
		for (auto &[key, members] : groups)
			text << key << ':' << members.size();
		return text.str().size();
	}
};

struct Join {
	template <class R> static size_t apply(std::vector<R> rows)
	{
		std::unordered_multimap<decltype(R::key), R> index;
		std::priority_queue<R> best;
		for (auto &row : rows)
			index.emplace(row.key, row);
		for (auto &row : rows)
			best.push(index.find(row.key)->second);
		return std::accumulate(rows.begin(), rows.end(), best.size(),
				       [](size_t sum, const R &row) {
					       return sum + std::visit(Weigh(), row.value);
				       });
	}
};

template <class R, class Operator> struct Step : Stage {
	void run(Context &c) override
	{
		if (!inputs.empty())
			inputs[c.next() % 8 ? 0 : inputs.size() - 1](c);
		c.sum += Operator::apply(scan<R>(c, 40 + c.next() % 200));
	}
};

using Plan = std::vector<std::unique_ptr<Stage>>;
inline Plan plan;

template <class Tag, class Key> bool add_steps()
{
	plan.push_back(std::make_unique<Step<Row<Tag, Key>, Sort>>());
	plan.push_back(std::make_unique<Step<Row<Tag, Key>, Group>>());
	plan.push_back(std::make_unique<Step<Row<Tag, Key>, Join>>());
	return true;
}

} // namespace engine
