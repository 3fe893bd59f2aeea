/* Preloaded, it lets a test set a process's clocks, through the file that $FALSE_CLOCK names. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const volatile struct {
    int64_t stopped_ms; /* what the wall clock says, or 0 if it runs */
    int64_t jumped_s;   /* added to the wall clock */
    int64_t slept_s;    /* added to that and to the uptime */
} * setting;

__attribute__((constructor)) static void map_setting(void) {
    const char *path = getenv("FALSE_CLOCK");
    if (!path)
        return;
    int file = open(path, O_RDONLY);
    setting = mmap(NULL, sizeof *setting, PROT_READ, MAP_SHARED, file, 0);
    close(file);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    int64_t stopped_ms = setting && clock == CLOCK_REALTIME ? setting->stopped_ms : 0;
    if (stopped_ms)
        *now = (struct timespec){stopped_ms / 1000, stopped_ms % 1000 * 1000000};
    else if (setting && clock == CLOCK_REALTIME)
        now->tv_sec += setting->jumped_s + setting->slept_s;
    else if (setting && clock == CLOCK_BOOTTIME)
        now->tv_sec += setting->slept_s;
    return result;
}
