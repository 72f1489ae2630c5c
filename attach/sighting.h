/* Tells the user of `rscope run` if no Realm was seen. */
#ifndef ATTACH_SIGHTING_H
#define ATTACH_SIGHTING_H

void rsci_sighting_note(void);

#endif
