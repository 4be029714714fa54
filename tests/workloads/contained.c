// contained MS: says that it runs, then spends so long in inside(), which is called by outside().
#include <stdio.h>
#include <stdlib.h>

#include "burn.h"

static __attribute__((noinline)) void inside(long milliseconds)
{
	burn(milliseconds);
}

static __attribute__((noinline)) int outside(long milliseconds)
{
	inside(milliseconds);
	return fflush(stdout);
}

int main(int argc, char **argv)
{
	puts("running");
	fflush(stdout);
	return argc != 2 || outside(strtol(argv[1], NULL, 10));
}
