// Spends a tenth of a second or so in spin(), and needs nothing of the system that it runs in.
static volatile long sum;

__attribute__((noinline)) static void spin(void)
{
	for (long i = 0; i < 100000000; i++)
		sum += i;
}

int main(void)
{
	spin();
	return 0;
}
