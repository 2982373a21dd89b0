/*
 * slow-sync COMMAND...: runs the command with 2 ms added to every fsync and fdatasync, as on a cloud disk.
 * The kernel holds the call (Linux 5.19 or newer), so it treats Java, C and Go programs alike.
 */
#define _GNU_SOURCE
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int listener;

static void *delay(void *call) {
    usleep(2000);
    struct seccomp_notif_resp go_on = {
        .id = ((struct seccomp_notif *) call)->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &go_on);
    free(call);
    return NULL;
}

/* A thread for each call, so that syncs which overlap on a real disk overlap here. */
static void *receive(void *unused) {
    for (;;) {
        struct seccomp_notif *call = calloc(1, sizeof *call);
        pthread_t thread;
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, call) != 0) {
            free(call);
        } else if (pthread_create(&thread, NULL, delay, call) != 0 || pthread_detach(thread) != 0) {
            errx(1, "cannot start a thread");
        }
    }
    return unused;
}

int main(int argc, char **argv) {
    struct sock_filter syncs[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fsync, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fdatasync, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
    };
    struct sock_fprog filter = {sizeof syncs / sizeof *syncs, syncs};
    int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    int alive[2];
    if (argc < 2) {
        errx(2, "usage: slow-sync COMMAND...");
    }
    if (pipe(alive) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
            || (listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter)) < 0) {
        err(1, "cannot hold syncs");
    }
    if (fork() != 0) {
        execvp(argv[1], argv + 1);
        err(1, "%s", argv[1]);
    }
    /* The command inherits the pipe, which closes when its last process has ended. */
    pthread_t receiver;
    char nothing;
    close(alive[1]);
    pthread_create(&receiver, NULL, receive, NULL);
    return read(alive[0], &nothing, 1);
}
