// Chains the tables' steps, and runs them for as many seconds of CPU time as the argument says.
#include <ctime>

#include "engine.h"

int main(int argc, char **argv)
{
	using namespace engine;
	for (size_t i = 0; i + 4 < plan.size(); i++)
		for (size_t step : { 2, 4 })
			plan[i]->inputs.push_back([input = plan[i + step].get()](Context &c) {
				input->run(c);
				c.sum++;
			});
	Context context;
	double seconds = argc > 1 ? std::stod(argv[1]) : 1;
	while (std::clock() < seconds * CLOCKS_PER_SEC)
		plan[context.next() % 8]->run(context);
}
