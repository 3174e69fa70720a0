"""Words that say little about what a question is about, in English and Bengali."""

from retrievegpt.engine.text.words import words


def _word_set(text: str) -> frozenset[str]:
    return frozenset(words(text))


ENGLISH = _word_set("""
    a an the this that these those some any each every such other another both either neither
    i me my mine myself we our ours you your yours yourself u ur he him his she her hers it its
    itself they them their theirs themselves im ive youre youve hes shes theyre thats theres whats
    am is are was were be been being do does did doing have has had having
    can could will would shall should might must cannot cant couldnt wont wouldnt shouldnt
    dont doesnt didnt isnt arent wasnt werent havent hasnt
    what which whom whose when where why how whether there here
    and or but nor if so as than then because while though although also too very just
    of to in on at by for from with about into onto upon via not no
    hi hello hey dear please pls plz plzz kindly thanks thank thanx thx tnx
""")

BENGALI_SCRIPT = _word_set("""
    আমি আমার আমাকে আমায় আমরা আমাদের তুমি তোমার তোমাকে তোমরা তোমাদের তুই তোর আপনি আপনার আপনাকে
    আপনারা আপনাদের সে তার তাকে তারা তাদের তিনি উনি ওর ওরা ওদের এর এ ও এই ওই ঐ সেই এটা ওটা সেটা
    এটি যে যা যার যদি কি কী কে কেউ কারো কারও কোন কোনো কোনও কিছু কেন কবে কখন কোথায় কোথাও কিভাবে
    কীভাবে কেমন কত এখানে ওখানে সেখানে আর এবং বা কিন্তু তবে তাই তাহলে তো না নি নাকি কিনা থেকে জন্য
    জন্যে সাথে সঙ্গে দিয়ে নিয়ে কাছে মধ্যে তে টা টি একটা একটি একটু খুব আছে আছেন আছি ছিল হয় হবে হলে
    হয়ে হচ্ছে হয়েছে করে করা করতে করি করব করবো পারি পারে পারেন পারবেন যায় যাবে দয়া প্লিজ ধন্যবাদ
""")

BENGALI_ROMAN = _word_set("""
    ami aami amar amr aamar amake amk amay amra amader amadr tumi tmi tomar tmr tumar tomake tomra
    tomader tui tor apni apne aapni apnar apnr apnake apnara apnader se tar take tara tader tini
    uni ora oder er r e o ei ai oi sei shei eta ata eita aita ota oita seta sheta eti je ja jar
    jodi jdi ki ke keu kew keo karo karor kono kno kon kichu kichhu kisu kicu ki6u keno kano kobe
    kokhon kkhn kothay kothai kothae kuthay kothao kivabe kibhabe kivbe kemon kmn kamon koto kto
    ekhane akhane ekhne okhane sekhane ar ebong abong ba kintu kntu tobe tai tahole tahle toh na ni
    naki kina theke thke thk jonno jonyo jnno jnne jonne jonnye janno sathe shathe songe sange
    diye dia niye nia kache kachhe kase moddhe modhye te ta ti ekta akta ekti akti ektu aktu khub
    ache achhe ase ace a6e achen achhen asen achi asi chilo chhilo silo cilo hoy hoi hobe hbe hole
    hoye hocche hochhe hosse hoyeche hoise kore kre kora korte krte kori korbo krbo pari pare paren
    parben jay jai jabe doya dhonnobad dhonyobad
""")

FUNCTION_WORDS = ENGLISH | BENGALI_SCRIPT | BENGALI_ROMAN

ASKING = _word_set("""
    anyone anybody someone somebody everyone everybody guys friends folks all who us may
    know tell help need want like looking wondering suggest suggestions advice advise idea ideas
    info information question appreciate appreciated advance regards get got really much
    bhai vai bhaiya vaiya dada didi apu bondhura janen jane janle janaben janan bolun bolben bolte
    bolen bolo dorkar drkr chai cai lagbe sahajjo
    ভাই ভাইয়া দাদা দিদি আপু জানেন জানলে জানাবেন জানান বলুন বলবেন বলতে বলেন দরকার চাই লাগবে সাহায্য
""")
"""The wording of a request. These sometimes carry the meaning, so they count a little."""
