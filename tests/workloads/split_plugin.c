// The part of split.c that is loaded by dlopen.
#include "burn.h"

void ten(long milliseconds);

void ten(long milliseconds)
{
	burn(milliseconds);
}
