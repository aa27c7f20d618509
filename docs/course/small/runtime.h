// What a Small C program may call, and where it starts.
long print(long value);
long run(void);
