// Goes into each object that has a `cleanup` under -fexceptions. libgccjit makes no landing pads, so the unwinder
// calls this for the frame, and this calls the cleanups. src/front/lower/cleanup.c keeps the records.
#include <unwind.h>

typedef struct Cleanup {
    const struct Cleanup *outer;
    void (*function)(void *);
    void *variable;
} Cleanup;

// It lies somewhere in the frame. The first four words tell it from whatever earlier calls have left there.
typedef struct Record {
    _Unwind_Personality_Fn personality;
    const struct Record *self;
    _Unwind_Word frame;
    const void *function;
    const Cleanup *innermost;
} Record;

enum { FRAME_POINTER = 6 };

__attribute__((weak, visibility("hidden"))) _Unwind_Reason_Code __hunch_personality(int version, _Unwind_Action actions,
                                                                                    _Unwind_Exception_Class class,
                                                                                    struct _Unwind_Exception *exception,
                                                                                    struct _Unwind_Context *context);

_Unwind_Reason_Code __hunch_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                        struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
    (void)version, (void)class, (void)exception;
    _Unwind_Word frame = _Unwind_GetGR(context, FRAME_POINTER);
    for (_Unwind_Word at = _Unwind_GetCFA(context); (actions & _UA_CLEANUP_PHASE) && at + sizeof(Record) <= frame;
         at += sizeof at) {
        Record *record = (Record *)at;
        if (record->personality != __hunch_personality || record->self != record || record->frame != frame ||
            record->function != _Unwind_GetLanguageSpecificData(context))
            continue;
        for (const Cleanup *next; (next = record->innermost);) {
            record->innermost = next->outer;
            next->function(next->variable);
        }
        break;
    }
    return _URC_CONTINUE_UNWIND;
}
