// Counts the words of its standard input, and how many of them differ.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	BUCKETS = 1 << 16
};

struct entry {
	struct entry *next;
	char word[];
};

static struct entry *table[BUCKETS];

static unsigned hash(const char *word)
{
	unsigned sum = 0;
	while (*word)
		sum = sum + (unsigned char)*word++;
	return sum % BUCKETS;
}

static struct entry *find(struct entry *entry, const char *word)
{
	while (entry && strcmp(entry->word, word) != 0)
		entry = entry->next;
	return entry;
}

static void add(struct entry **bucket, const char *word)
{
	size_t size = strlen(word) + 1;
	struct entry *entry = malloc(sizeof(*entry) + size);
	if (!entry)
		abort();
	memcpy(entry->word, word, size);
	entry->next = *bucket;
	*bucket = entry;
}

int main(void)
{
	size_t words = 0, different = 0;
	for (char word[64]; scanf("%63s", word) == 1; words++) {
		struct entry **bucket = &table[hash(word)];
		if (!find(*bucket, word)) {
			add(bucket, word);
			different++;
		}
	}
	printf("%zu words, %zu different\n", words, different);
	return 0;
}
