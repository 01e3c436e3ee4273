// Ordinary code that needs much of MIR: jump tables, constant pools, stack objects, calls, atomics,
// vectors, wide integers and inline assembly.

typedef int lanes __attribute__((vector_size(16)));

struct entry {
    long long cents;
    unsigned kind : 4, day : 9;
    struct entry *next;
};

extern void report(const char *label, long long *totals, int count);
static const short rates[] = {3, 7, 19, 21};
int entries_seen;

long long apply(long long balance, const struct entry *entry) {
    switch (entry->kind) {
    case 0: return balance + entry->cents;
    case 1: return balance - entry->cents;
    case 2: return balance * rates[entry->day & 3] >> 7;
    case 3: return balance < 0 ? -balance : balance;
    case 4: return balance ^ entry->day;
    case 6: return __builtin_popcountll(balance);
    default: return balance;
    }
}

void close_month(const struct entry *first) {
    long long totals[16] = {0};
    for (const struct entry *entry = first; entry; entry = entry->next) {
        totals[entry->kind] = apply(totals[entry->kind], entry);
        __atomic_fetch_add(&entries_seen, 1, __ATOMIC_RELAXED);
    }
    report("month", totals, 16);
}

double compound(double amount, float rate, int years) {
    while (years-- > 0)
        amount += amount * rate / 100.25;
    return amount > 1e9 ? 1e9 : amount;
}

void rotate_quarters(lanes *quarters, int bonus) {
    lanes shifted = __builtin_shufflevector(quarters[0], quarters[1], 1, 2, 3, 4);
    quarters[0] = (shifted + bonus) & 0xffff;
}

unsigned checksum(const unsigned char *bytes, unsigned length) {
    unsigned sum = 0x811c9dc5;
    for (unsigned at = 0; at < length; at++)
        sum = (sum ^ bytes[at]) * 16777619;
    __asm__ volatile("" : : : "memory");
    return sum;
}
