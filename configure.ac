AC_INIT([Muster], [0.1.0], [], [muster])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([.autotools])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects -Wall -Werror])
AM_SILENT_RULES([yes])

: ${CFLAGS="-O2 -g"}
: ${CXXFLAGS="$CFLAGS"}
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([LD], [ld], [ld])
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])

AC_CHECK_DECL([__linux__], [], [AC_MSG_ERROR([Muster needs Linux])])

dnl Each minimum is for, in turn: sqlite3_error_offset; chunks on a connection that is to close,
dnl without which a cut export looks whole; json_object_getn; and ZSTD_compress2.
PKG_CHECK_MODULES([DEPS], [sqlite3 >= 3.38 libmicrohttpd >= 0.9.74 jansson >= 2.14 libzstd >= 1.4])
AC_SEARCH_LIBS([dlopen], [dl])
dnl Before 0.8, XXH3 gave other hashes, so no file would open on another build.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <xxhash.h>
                                    _Static_assert(XXH_VERSION_NUMBER >= 800, "");]])], [],
                  [AC_MSG_ERROR([xxhash.h 0.8 or later is missing (Debian: libxxhash-dev)])])
dnl Debian's Recast has no pkg-config file.
AC_ARG_VAR([RECAST_INCLUDE], [the folder of Recast.h (/usr/include/recastnavigation)])
: ${RECAST_INCLUDE=/usr/include/recastnavigation}
AS_IF([test -f "$RECAST_INCLUDE/Recast.h"], [],
      [AC_MSG_ERROR([Recast.h is missing (Debian: librecast-dev); or set RECAST_INCLUDE])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
                  [AC_MSG_WARN([cmocka is missing, and make check needs it (Debian: libcmocka-dev)])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
