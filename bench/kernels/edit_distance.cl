// Dynamic programming in a private array, on words of different lengths.
#define LONGEST 32

kernel void edit_distance(global const char* words, global const int* lengths, constant char* pattern,
                          int patternLength, global int* distances) {
  int word = get_global_id(0);
  int row[LONGEST + 1];
  for (int j = 0; j <= patternLength; j++)
    row[j] = j;
  for (int i = 0; i < lengths[word]; i++) {
    char letter = words[word * LONGEST + i];
    int diagonal = row[0]++;
    for (int j = 1; j <= patternLength; j++) {
      int above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, diagonal + (letter != pattern[j - 1]));
      diagonal = above;
    }
  }
  distances[word] = row[patternLength];
}
