/* A file's name is in its folder, which a sync of the file doesn't cover. */
#pragma once

/* Syncs the folder that holds `path`, and gives 0 or an errno. A folder that may not be read, or
 * whose file system has no such sync, counts as synced. */
int folder_sync(const char *path);
