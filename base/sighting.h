/* `rscope run` leaves an empty file in memory open in the program, and its path in this variable.
 * Whichever process sees Realm, the program or any below it, gives the file a size. */
#ifndef BASE_SIGHTING_H
#define BASE_SIGHTING_H

#define RSCI_SIGHTING_VARIABLE "RSCOPE_SIGHTING"
#define RSCI_SIGHTING_NAME "rscope-sighting"
#define RSCI_SIGHTING_DIRECTORY "/proc/%d/fd/"

#endif
