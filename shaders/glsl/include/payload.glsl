// What a task workgroup hands to its mesh workgroups.
#include "frame.glsl"

struct Payload {
    uint count;
    uint slots[TASK_GROUP];
};

taskPayloadSharedEXT Payload payload;
