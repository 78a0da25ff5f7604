package speaker

/*
#cgo pkg-config: alsa
#include <alsa/asoundlib.h>

static void ignore(const char *file, int line, const char *function, int err, const char *format, ...) {}
static void hush(void) { snd_lib_error_set_handler(ignore); }
*/
import "C"

// silenceDriverErrors stops ALSA from filling the terminal with errors on a computer with no sound card.
func silenceDriverErrors() { C.hush() }
