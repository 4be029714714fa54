// Optimised C++ with what makes inlined frames hard to find: templates, lambdas, and methods.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <vector>

namespace geo
{
struct Ring {
	int radius;
	int area(int scale) const
	{
		return radius * scale + static_cast<int>(random());
	}
};
} // namespace geo

int main(int count, char **)
{
	const geo::Ring ring{ count };
	std::vector<int> areas(static_cast<size_t>(count) * 100);
	const std::function<void(int &)> measure = [&](int &area) { area = ring.area(area + 1); };
	std::for_each(areas.begin(), areas.end(), measure);
	std::sort(areas.begin(), areas.end(), [](int a, int b) { return a % 101 < b % 101; });
	return areas[1] == ring.area(2);
}
