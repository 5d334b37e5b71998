/* A YAML document of bounded size, and errors that point into it. For machine_file.c. */
#ifndef MODELS_MACHINE_YAML_H
#define MODELS_MACHINE_YAML_H

#include "base/error.h"

#include <yaml.h>

enum { YAML_MOST_BYTES = 1 << 20, YAML_MOST_DEPTH = 8, YAML_MOST_NODES = 10000 };

typedef struct {
    const char *path;
    yaml_document_t document;
    const yaml_node_t *root; /* a mapping */
} YamlFile;

bool yaml_file_parse(const char *source, const char *path, YamlFile *file, Error *error);
void yaml_file_free(YamlFile *file);

int yaml_pair_count(const yaml_node_t *mapping);
const yaml_node_t *yaml_key_at(YamlFile *file, const yaml_node_t *mapping, int index);
const yaml_node_t *yaml_value_at(YamlFile *file, const yaml_node_t *mapping, int index);
/* NULL for a list or a mapping. */
const char *yaml_text(const yaml_node_t *node);

/* Puts the node's file and line in front of the message. Always returns false. */
bool yaml_locate(const YamlFile *file, const yaml_node_t *node, Error *error);

#endif
